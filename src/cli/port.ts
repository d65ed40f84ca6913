import { InvalidArgumentError } from "commander";

export function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError("It must be from 0 to 65535.");
}
