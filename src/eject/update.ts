// Brings every copy up to this version of the runtime.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { readIfPresent } from "../project/files.ts";
import { saveText } from "../project/json-files.ts";
import { formatterFor } from "../project/prettier.ts";
import { normalised } from "../syntax/source.ts";
import { Copy, type Surroundings, type Update } from "./copy.ts";
import type { Layout } from "./layout.ts";
import { Originals, type OriginalId } from "./originals.ts";
import { filesOf, foldersBehind } from "./runtime.ts";
import { hashOf, readStamp, withStamp } from "./stamp.ts";

export interface Change {
  name: string;
  path: string;
  outcome: Update["outcome"] | "removed" | "left behind";
}

/** The edits to the files of the `forced` folders are discarded. */
export async function updateCopies(root: string, layout: Layout, forced: readonly string[]): Promise<Change[]> {
  const originals = new Originals(root);
  const around = { layout, originals, format: formatterFor(root) };
  const plans = [];
  for (const name of layout.files) {
    const copy = new Copy(name, layout.pathOf(name)!, around);
    const latest = await copy.latest();
    const id = { name, hash: hashOf(latest.text) };
    const force = foldersBehind(name).some((folder) => forced.includes(folder));
    plans.push({ copy, latest, id, ...(await copy.updateTo(latest.text, force)) });
    originals.add(id, latest);
  }

  // The old originals go last, so that every file has its base if the command is cut short.
  originals.save();
  const changes: Change[] = [];
  const needed: OriginalId[] = [];
  for (const { copy, latest, id, outcome, body } of plans) {
    const aside = `${copy.path}.af-new`;
    if (outcome === "set aside") writeCopy(aside, latest.text, id);
    if (body !== undefined) {
      writeCopy(copy.path, body, id);
      removeIfUnedited(aside);
    } else if (copy.stamp) needed.push(copy.stamp);
    needed.push(id);
    changes.push({ name: copy.name, path: copy.path, outcome });
  }
  for (const copy of droppedCopies(around)) {
    // The copy of a whole folder that is gone is the only one that the project can import.
    const isKept = copy.isEdited() || filesOf(foldersBehind(copy.name)[0]!).length === 0;
    if (isKept) needed.push(copy.stamp!);
    else rmSync(copy.path);
    changes.push({ name: copy.name, path: copy.path, outcome: isKept ? "left behind" : "removed" });
  }
  originals.keepOnly(needed);
  originals.save();
  return changes;
}

function writeCopy(path: string, body: string, { name, hash }: OriginalId): void {
  const text = withStamp(body, name, hash);
  if (text !== normalised(readIfPresent(path) ?? "")) saveText(path, text);
}

function removeIfUnedited(path: string): void {
  const { stamp, body } = readStamp(normalised(readIfPresent(path) ?? ""));
  if (stamp?.hash === hashOf(body)) rmSync(path);
}

/** The copies of files that this version does not have. */
function droppedCopies(around: Surroundings): Copy[] {
  return [...around.layout.folders].flatMap(([folder, path]) =>
    globSync("**/*.{ts,sql}", { cwd: path })
      .sort()
      .filter((file) => !filesOf(folder).includes(`${folder}/${file}`))
      .map((file) => new Copy(`${folder}/${file}`, join(path, file), around))
      .filter(({ stamp }) => stamp),
  );
}
