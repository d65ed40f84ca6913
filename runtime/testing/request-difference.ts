// Shows how a request differs from the one that was recorded.
import { structuredPatch } from "diff";
import type { Described } from "../tool/index.ts";
import type { RecordedMessage } from "./recorded-messages.ts";
import type { RecordedSetup } from "./recording.ts";

export interface Asked {
  setup: RecordedSetup;
  settings: object;
  messages: RecordedMessage[];
}

/** `candidates` are the requests that the recording could have answered next. */
export function describeDifference(file: string, candidates: Asked[], asked: Asked): string {
  const atSamePoint = candidates.filter(({ messages }) => messages.length === asked.messages.length);
  const [closest] = atSamePoint.map((recorded) => differences(recorded, asked)).sort((a, b) => a.length - b.length);
  if (!closest) return `the model was called more often than ${file} records`;
  return [`the request has changed since ${file} was recorded (- recorded, + now)`, ...closest].join("\n");
}

function differences(recorded: Asked, asked: Asked): string[] {
  const [before, after] = [sectionsOf(recorded), sectionsOf(asked)];
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((title) => {
    const [old, now] = [before.get(title), after.get(title)].map((text) => (text === undefined ? "" : `${text}\n`));
    if (old === now) return [];
    const patch = structuredPatch("", "", old!, now!, "", "", { context: 2, maxEditLength: 2000 });
    const hunks = patch?.hunks.flatMap(({ lines }, index) => (index > 0 ? [" ...", ...lines] : lines));
    return [`${title}:`, ...(hunks ?? ["(too many changes to show)"])];
  });
}

function sectionsOf({ setup, settings, messages }: Asked): Map<string, string> {
  const described = ({ description, schema }: Described) => `${description}\n${JSON.stringify(schema, null, 2)}`;
  const sections = new Map([["system prompt", setup.system.join("\n")]]);
  sections.set("tools", setup.tools.map(({ name }) => name).join("\n"));
  for (const tool of setup.tools) sections.set(`tool ${tool.name}`, described(tool));
  if (setup.output) sections.set(`output ${setup.output.name}`, described(setup.output));
  sections.set("settings", JSON.stringify(settings));
  for (const [index, message] of messages.entries())
    sections.set(`message ${index + 1} (${message.role})`, linesOf(message).join("\n"));
  return sections;
}

function linesOf({ thinking, text, media = [], calls = [], results = [] }: RecordedMessage): string[] {
  return [
    thinking ?? [],
    text ?? [],
    media,
    calls.map((call) => `${call.name} ${call.arguments} (${call.id})`),
    results.flatMap(({ name, text, media = [], isError }) => [`${name}${isError ? " failed" : ""}: ${text}`, ...media]),
  ].flat();
}
