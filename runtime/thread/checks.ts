// Whatever reaches a storage has passed through here, so every storage accepts and refuses the same values.
import type { UserMessage } from "../agent/index.ts";
import { isObject, isUuid } from "../tool/index.ts";
import { invalid, threadNotFound } from "./errors.ts";
import { messageStatuses, type MessageStatus } from "./records.ts";
import type { Metadata, MetadataFilter, Page, ThreadRef } from "./records.ts";
import type { Range } from "./storage.ts";

const maxNameLength = 256;
const maxPageSize = 1000;
const unstorable = /[\0\p{Surrogate}]/u;

export interface PageOptions {
  /** The `next` of the page before. */
  cursor?: string | null | undefined;
  /** Default 100, at most 1,000. */
  limit?: number | undefined;
}

export function isName(value: unknown): value is string {
  return typeof value === "string" && value !== "" && value.length <= maxNameLength && !unstorable.test(value);
}

export function checkedName(field: string, value: unknown): string {
  if (isName(value)) return value;
  throw invalid(field, `must be 1 to ${maxNameLength} characters of valid Unicode, with no NUL`);
}

/** The form in which ids are stored, or undefined for what cannot be one. */
export function idOf(value: unknown): string | undefined {
  return typeof value === "string" && isUuid(value) ? value.toLowerCase() : undefined;
}

export function refOf({ owner, thread }: ThreadRef): ThreadRef | undefined {
  const id = idOf(thread);
  return id && isName(owner) ? { owner, thread: id } : undefined;
}

export function checkedRef(given: ThreadRef): ThreadRef {
  const ref = refOf(given);
  if (!ref) throw threadNotFound();
  return ref;
}

export function checkedContent(content: UserMessage["content"]): UserMessage["content"] {
  if (typeof content === "string" ? content.trim() === "" : content?.length === 0) throw invalid("content", "is empty");
  if (typeof content === "string" || (Array.isArray(content) && content.every(isPart))) return content;
  throw invalid("content", "must be text, or a list of text, image and document parts");
}

function isPart(part: unknown): boolean {
  if (!isObject(part)) return false;
  if (part["type"] === "text") return typeof part["text"] === "string";
  return (part["type"] === "image" || part["type"] === "document") && isObject(part["source"]);
}

export function checkedMetadata(metadata: Metadata = {}): Metadata {
  if (!isObject(metadata)) throw invalid("metadata", "must be an object");
  return metadata;
}

/** A thread's metadata is searched, which databases cannot do on every string. */
export function searchableMetadata(metadata: Metadata | undefined): Metadata {
  return JSON.parse(JSON.stringify(checkedMetadata(metadata)), (key, value) => {
    if (unstorable.test(key) || (typeof value === "string" && unstorable.test(value))) {
      throw invalid("metadata", "must be valid Unicode, with no NUL");
    }
    return value;
  });
}

export function checkedFilter(filter: MetadataFilter | undefined): MetadataFilter {
  for (const [key, value] of Object.entries(checkedMetadata(filter))) {
    // JSON would drop a missing tenant id, and the filter would then match every tenant.
    if (typeof value !== "string" && typeof value !== "boolean" && !Number.isFinite(value)) {
      throw invalid(`metadata.${key}`, "must be a string, a number or a boolean");
    }
  }
  return searchableMetadata(filter) as MetadataFilter;
}

export function checkedStatus(status: MessageStatus | undefined): MessageStatus | undefined {
  if (status == null || messageStatuses.includes(status)) return status;
  throw invalid("status", `must be one of ${messageStatuses.join(", ")}`);
}

export function checkedLimit(limit = 100): number {
  if (Number.isInteger(limit) && limit >= 1 && limit <= maxPageSize) return limit;
  throw invalid("limit", `must be a whole number from 1 to ${maxPageSize}`);
}

export async function paged<Item extends { seq: number }>(
  { cursor, limit: given }: PageOptions,
  list: (range: Range) => Promise<Item[]>,
): Promise<Page<Item>> {
  if (cursor != null && !/^\d{1,15}$/.test(cursor)) throw invalid("cursor", `must be the "next" of a page`);
  const limit = checkedLimit(given);
  const found = await list({ cursor: cursor == null ? undefined : Number(cursor), limit: limit + 1 });
  const items = found.slice(0, limit);
  return { items, next: found.length > limit ? String(items.at(-1)!.seq) : null };
}
