import { randomUUID } from "node:crypto";
import { HttpError } from "agentflow/http";
import { buildAgent } from "../workbench/build-agent.ts";
import { requireFit } from "../workbench/inputs.ts";
import { pickModel } from "../workbench/models.ts";
import { Chat } from "./chat.ts";
import { findItem } from "./items.ts";
import type { LiveProject } from "./live-project.ts";
import type { Answers } from "./protocol.ts";
import type { Requests } from "./requests.ts";

/** A page never says that it has closed, so the chats that were used longest ago make way. */
const maxChats = 50;

export class Chats {
  readonly #project: LiveProject;
  readonly #open = new Map<string, Chat>();

  constructor(project: LiveProject) {
    this.#project = project;
  }

  async start(request: Requests["start"]): Promise<Answers["start"]> {
    const { models, baseUrl } = this.#project.settings;
    if (!models.includes(request.model)) throw new HttpError(400, "choose a model that af dev was given with --model");
    const workspace = await this.#project.reopen();
    const agent = findItem(workspace, request.id, "agent");
    const model = await pickModel(workspace, request.model, baseUrl);
    const setup = { ...this.#project.sourcesFor(request), model, input: request.input };
    // This reports what does not compile, and keeps loading out of the first turn's time.
    await buildAgent(agent, workspace, setup);
    requireFit(request.input, workspace.teamOf(agent).input);

    const [id, chat] = [randomUUID(), new Chat(agent, workspace, setup)];
    this.#open.set(id, chat);
    if (this.#open.size > maxChats) this.#open.delete(this.#open.keys().next().value!);
    return { chat: id, fingerprint: chat.fingerprint };
  }

  get(id: string): Chat {
    const chat = this.#open.get(id);
    if (!chat) throw new HttpError(404, "af dev no longer has this chat; start a new one");
    this.#open.delete(id);
    this.#open.set(id, chat);
    return chat;
  }
}
