// Each contender opens a thread that already has some messages, and gives `ask(turns)`: one user message, answered
// after `turns - 1` tool calls. It resolves to the answer and the number of messages that the thread gained.
import { randomBytes, randomUUID } from "node:crypto";
import { AIMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import { END, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import { Agent, tool } from "agentflow";
import { namedStatements } from "agentflow/sql";
import { runThread } from "agentflow/thread";
import { postgresThreads } from "agentflow/thread-pg";

process.env.LANGSMITH_TRACING = process.env.LANGCHAIN_TRACING_V2 = "false";

const filler = () => randomBytes(100).toString("hex");
const earlier = (count) =>
  Array.from({ length: count }, (_, index) => ({ role: index % 2 ? "assistant" : "user", content: filler() }));

/** The user's message is the number of turns to take. */
function isLastTurn(messages, isUser) {
  const asked = messages.findLastIndex(isUser);
  return (messages.length - asked + 1) / 2 >= Number(messages[asked].content);
}

function nextMessage(messages) {
  if (isLastTurn(messages, ({ role }) => role === "user")) return { role: "assistant", content: "Done." };
  return {
    role: "assistant",
    content: [{ type: "tool_call", id: `c${messages.length}`, name: "look", arguments: "{}" }],
  };
}

/** Turns a function that gives the whole conversation into `ask`. */
function asking(length, converse) {
  return async (turns) => {
    const messages = await converse(String(turns));
    const gained = messages.length - length;
    length = messages.length;
    return [messages.at(-1).content, gained];
  };
}

function ours(db) {
  const store = postgresThreads(db);
  const model = { generate: async ({ messages }) => ({ message: nextMessage(messages) }) };
  const agent = new Agent({ model, tools: [tool({ name: "look", description: "Looks.", run: filler })] });
  return async (count) => {
    const { owner, id: thread } = await store.createThread({ owner: "bench", agent: "bench" });
    async function converse(content, beforeTurn) {
      await store.send({ owner, thread, key: randomUUID(), content });
      return (await runThread({ store, owner, thread, agent, beforeTurn })).messages;
    }
    if (count > 0) await converse("1", (messages) => [...earlier(count - 2), ...messages]);
    return asking(count, converse);
  };
}

/** Bare nodes, which cost less than its prebuilt agent and tool node. */
function langGraph(checkpointer, durability) {
  function model({ messages }) {
    if (isLastTurn(messages, (message) => message.type === "human")) return { messages: [new AIMessage("Done.")] };
    const call = { id: `c${messages.length}`, name: "look", args: {} };
    return { messages: [new AIMessage({ content: "", tool_calls: [call] })] };
  }
  function tools({ messages }) {
    return { messages: [new ToolMessage({ content: filler(), tool_call_id: messages.at(-1).tool_calls[0].id })] };
  }
  const graph = new StateGraph(MessagesAnnotation)
    .addNode("model", model)
    .addNode("tools", tools)
    .addEdge(START, "model")
    .addConditionalEdges("model", ({ messages }) => (messages.at(-1).tool_calls?.length ? "tools" : END))
    .addEdge("tools", "model")
    .compile({ checkpointer });
  return async (count) => {
    const config = { configurable: { thread_id: randomUUID() }, durability };
    async function converse(content, before = []) {
      return (await graph.invoke({ messages: [...before, new HumanMessage(content)] }, config)).messages;
    }
    if (count > 0) await converse("1", earlier(count - 2));
    return asking(count, converse);
  };
}

/** One insert for each message, with no inbox, lease or events. */
function handWritten(pool) {
  const insert = "INSERT INTO bare (thread, message) SELECT $1, json_array_elements($2)";
  return async (count) => {
    const thread = randomUUID();
    if (count > 0) await pool.query(insert, [thread, JSON.stringify(earlier(count))]);
    return asking(count, async (content) => {
      const { rows } = await pool.query("SELECT message FROM bare WHERE thread = $1 ORDER BY seq", [thread]);
      const messages = rows.map(({ message }) => message);
      function add(message) {
        messages.push(message);
        return pool.query(insert, [thread, JSON.stringify([message])]);
      }
      await add({ role: "user", content });
      for (;;) {
        await add(nextMessage(messages));
        if (messages.at(-1).content === "Done.") return messages;
        await add({ role: "tool", content: filler() });
      }
    });
  };
}

export async function openContenders(pool) {
  const checkpointer = new PostgresSaver(pool);
  await checkpointer.setup();
  await postgresThreads(pool).migrate();
  await pool.query("CREATE TABLE bare (thread uuid, seq bigserial, message json, PRIMARY KEY (thread, seq))");
  return {
    agentflow: ours(pool),
    "agentflow, named statements": ours(namedStatements(pool)),
    LangGraph: langGraph(checkpointer, "async"),
    "LangGraph, sync saves": langGraph(checkpointer, "sync"),
    "hand-written": handWritten(pool),
  };
}
