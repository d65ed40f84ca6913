// What a person has typed outlives a change of view, and a reload.
import { useState } from "preact/hooks";
import type { Item, Outline, Values } from "../protocol.ts";
import { fitted } from "./schema.ts";

const prefix = "af-dev/1/";
const memory = new Map<string, unknown>();

export function useStored<Value>(key: string): [Value | undefined, (value: Value) => void] {
  const [, redraw] = useState({});
  if (!memory.has(key)) memory.set(key, JSON.parse(sessionStorage.getItem(prefix + key) ?? "null") ?? undefined);
  function store(value: Value): void {
    memory.set(key, value);
    redraw({});
    try {
      sessionStorage.setItem(prefix + key, JSON.stringify(value));
    } catch {
      // It is too large for the browser to keep, so it lasts until a reload.
      sessionStorage.removeItem(prefix + key);
    }
  }
  return [memory.get(key) as Value | undefined, store];
}

/** An item's values. When an edit changes its shape, those that still fit are kept. */
export function useInput({ id, input: schema, sample }: Item): [Values, (values: Values) => void] {
  const [stored, store] = useStored<{ shape: string; values: Values }>(`input/${id}`);
  const shape = JSON.stringify(schema);
  const values = stored?.shape === shape ? stored.values : (fitted(stored?.values ?? sample, schema, schema) as Values);
  return [values, (changed) => store({ shape, values: changed })];
}

export interface Identity {
  caller: Values;
  role: string;
}

export function useIdentity({ caller }: Item, { role }: Outline): [Identity, (identity: Identity) => void] {
  const [stored, store] = useStored<Identity & { givenRole: string }>(`identity/${caller?.scope}`);
  // A new --role replaces the one that was typed.
  const identity = {
    caller: stored?.caller ?? caller?.sample ?? {},
    role: stored?.givenRole === role ? stored.role : role,
  };
  return [identity, (changed) => store({ ...changed, givenRole: role })];
}
