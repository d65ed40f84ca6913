// Generated prompts beside Eta and a hand-written template literal.
import { Eta } from "eta";
import { compare, rotating, target } from "./harness.js";
import { load } from "./project.js";

const { Briefing } = await load(`
.title Briefing
.trim
You are <!agent.name>, the <!agent.role> at <!company>. Today is <!date> in <!zone>.
The customer is <!user.name> (<!user.email>), with <!user.orders int> orders, writing in <!language> about <!topic>.
<?user.vip bool>
Treat them as a priority.
<else>
Follow the usual queue.
</user.vip>
<?note>
Note: <!note>
</note>
<*items []Item as item>
- <!item.title> x<!item.count int>
</items>
Be brief.
`);

const eta = new Eta({ autoEscape: false, autoTrim: false });
const template =
  eta.compile(`You are <%= it.agent.name %>, the <%= it.agent.role %> at <%= it.company %>. Today is <%= it.date %> in <%= it.zone %>.
The customer is <%= it.user.name %> (<%= it.user.email %>), with <%= it.user.orders %> orders, writing in <%= it.language %> about <%= it.topic %>.
<% if (it.user.vip) { %>Treat them as a priority.
<% } else { %>Follow the usual queue.
<% } if (it.note) { %>Note: <%= it.note %>
<% } for (const item of it.items) { %>- <%= item.title %> x<%= item.count %>
<% } %>Be brief.`);

function byHand({ agent, company, date, zone, user, language, topic, note, items }) {
  let list = "";
  for (const item of items) list += `- ${item.title} x${item.count}\n`;
  return `You are ${agent.name}, the ${agent.role} at ${company}. Today is ${date} in ${zone}.
The customer is ${user.name} (${user.email}), with ${user.orders} orders, writing in ${language} about ${topic}.
${user.vip ? "Treat them as a priority.\n" : "Follow the usual queue.\n"}${note ? `Note: ${note}\n` : ""}${list}Be brief.`;
}

/** Concatenation is lazy until the text is read, as it is when a request is sent. */
function flattened(text) {
  text.charCodeAt(text.length >> 1);
  return text;
}

const inputOf = (length, n) => ({
  agent: { name: `Sam ${n}`, role: n % 2 ? "support lead" : "returns clerk" },
  company: `Northpost ${n}`,
  date: `2030-01-1${n}`,
  zone: n % 2 ? "Europe/Oslo" : "Asia/Tokyo",
  user: { name: `Grace ${n}`, email: `grace${n}@example.com`, orders: 12 + n, vip: n % 2 === 0 },
  language: n % 2 ? "English" : "Japanese",
  topic: `late parcel ${n}`,
  note: n % 3 ? `Called ${n} times.` : "",
  items: Array.from({ length }, (_, count) => ({ title: `Item ${count}`, count: count + n })),
});

for (const length of [0, 20, 2000]) {
  const inputs = Array.from({ length: 8 }, (_, n) => inputOf(length, n));
  const [first, second, third] = [rotating(inputs), rotating(inputs), rotating(inputs)];
  const times = await compare(
    `Render 10 variables, 2 conditions and a loop of ${length}`,
    {
      agentflow: () => flattened(new Briefing(first()).toString()),
      eta: () => flattened(eta.render(template, second())),
      "by hand": () => flattened(byHand(third())),
    },
    { unit: "ns" },
  );
  target("rendering over a hand-written literal", times.agentflow / times["by hand"], { atMost: 1.1 });
}
