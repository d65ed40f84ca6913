// The scripted model that the test in planner.af is recorded from.
import { scriptedModel } from "agentflow/testing";

export default scriptedModel([
  { calls: [{ name: "search_todos", args: { text: "plants" } }] },
  { calls: [{ name: "finish_todo", args: { id: 1 } }] },
  "I have ticked it off.",
]);
