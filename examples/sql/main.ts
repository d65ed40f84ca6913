// An agent whose tools are SQL, on embedded Postgres. Run it with `npx tsx examples/sql/main.ts`.
import { textOf } from "agentflow";
import { openProjectDatabase } from "agentflow/compiler";
import { scriptedModel } from "agentflow/testing";
import { PlannerAgent, PlannerSqlTools, type PlannerCaller } from "./planner_af.ts";
import { addTodos, progress } from "./queries/todos_sql.ts";

console.log("This runs offline, on a scripted model.\n");

// A server would pass a `pg` pool in its place.
const db = await openProjectDatabase({ cwd: import.meta.dirname });
await addTodos(db, [
  { owner_id: "ada", title: "Water the plants" },
  { owner_id: "bob", title: "Repot the plants" },
]);

const model = scriptedModel([
  { calls: [{ name: "search_todos", args: { text: "plants" } }] },
  // This todo is Bob's, so for Ada it does not exist.
  { calls: [{ name: "finish_todo", args: { id: 2 } }] },
  { calls: [{ name: "finish_todo", args: { id: 1 } }] },
  "I have ticked it off.",
]);

const agent = new PlannerAgent<PlannerCaller>({
  model,
  tools: new PlannerSqlTools({ db, caller: (ctx) => ctx.context }),
  onEvent(event) {
    if (event.type === "tool_result") console.log(`${event.name}: ${textOf(event)}`);
  },
});

const result = await agent.run({ message: "I watered the plants.", context: { owner_id: "ada" } });
console.log(result.text);
for (const { owner_id, done, total } of await progress(db)) console.log(`${owner_id} has done ${done} of ${total}`);
await db.close();
