import { invalidRequest } from "./errors.ts";
import { checkConversation } from "./history.ts";
import type { Run } from "./run.ts";
import { restoreState } from "./state.ts";
import { renderSystem } from "./system.ts";

/** Gives a run its state, system prompt and tools. */
export async function start(run: Run): Promise<void> {
  const { setup, options, hooks } = run;
  const { messages = [], message, note, state, decisions } = options;
  // Callers store an error's messages, so even a run that cannot start must give back those it was given.
  run.state.messages = [...(state?.messages ?? messages)];
  run.kept = run.state.messages.length;

  if (state) {
    if (options.messages !== undefined || message !== undefined || note !== undefined) {
      throw invalidRequest(`"state" cannot be combined with "messages", "message" or "note"`);
    }
    run.state = restoreState(state, decisions);
    if (state.status === "paused") run.state.status = "running";
    run.turn = state.turns;
  } else {
    if (decisions) throw invalidRequest(`"decisions" needs the paused run's "state"`);
    if (typeof message === "string" ? message.trim() === "" : message?.length === 0)
      throw invalidRequest(`"message" is empty`);
    const conversation = messages.slice();
    const { user } = setup.options;
    if (user && conversation.length === 0) conversation.push({ role: "user", content: await user(run) });
    if (message !== undefined) conversation.push({ role: "user", content: message });
    if (note !== undefined) conversation.push({ role: "system", content: note });
    checkConversation(conversation, 0, setup.capabilities);
    run.state.messages = conversation;
  }
  run.throwIfStopped();
  run.parent?.adopt(run.state);

  if (setup.system.length > 0) run.system = await renderSystem(setup.system, run);
  const { allow } = hooks;
  if (allow) {
    const allowed = await Promise.all(setup.tools.map((tool) => allow(tool.name, run)));
    run.tools = setup.tools.filter((_, index) => allowed[index]);
  }
}
