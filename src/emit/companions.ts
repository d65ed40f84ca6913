// The modules that agentflow.json can ask for beside a file's main one. They hold no prompt, SQL or server code.
import type { CheckedFile } from "../analysis/model.ts";
import { emitClient, hasClient } from "./client.ts";
import type { Companion } from "./header.ts";
import type { EmitOptions } from "./module.ts";
import { emitZod, hasZod } from "./zod.ts";

interface CompanionEmitter {
  applies(file: CheckedFile): boolean;
  emit(file: CheckedFile, options: EmitOptions): string;
}

export const companionEmitters: Record<Companion, CompanionEmitter> = {
  client: { applies: hasClient, emit: emitClient },
  zod: { applies: hasZod, emit: emitZod },
};
