// What the two OpenAI protocols share: the client, its errors and media.
import type OpenAI from "openai";
import type { APIError } from "openai";
import { plainTextOf, type Failure, type SentResult } from "../model/index.ts";
import type { ContentPart, DocumentPart, MediaSource } from "../tool/index.ts";

/** An error's body, from OpenAI or a gateway. Some gateways put the HTTP status in `code`. */
export interface ErrorBody {
  message?: string | undefined;
  code?: string | number | null | undefined;
  type?: string | null | undefined;
}

/** For an error that arrives inside a 200. */
function statusOf(code: ErrorBody["code"], label: string): number | undefined {
  if (Number(code) >= 400 && Number(code) < 600) return Number(code);
  if (/rate_limit/.test(label)) return 429;
  if (/overloaded/.test(label)) return 503;
  return /invalid|image|mismatch/.test(label) ? 400 : undefined;
}

export function failureOf({ message = "the request failed", code, type }: ErrorBody, status?: number): Failure {
  const label = `${code} ${type}`;
  const failure: Failure = { message, status: status ?? statusOf(code, label) };
  if (/insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_exceeded/.test(label)) failure.exhausted = true;
  else if (code === "context_length_exceeded") failure.code = "context_length_exceeded";
  else if (/content_filter|_policy/.test(label)) failure.code = "refusal";
  return failure;
}

function readError(thrown: unknown): Failure | undefined {
  if (!(thrown instanceof Error && "headers" in thrown)) return undefined;
  const { error, status, headers } = thrown as APIError;
  return error || status ? { ...failureOf(thrown as APIError, status), headers } : undefined;
}

export function openaiSdk({ apiKey, baseURL }: { apiKey?: string | undefined; baseURL?: string | undefined }) {
  return {
    provider: "openai",
    sdkName: "openai",
    importSdk: () => import("openai"),
    connect: (sdk: { OpenAI: typeof OpenAI }) => new sdk.OpenAI({ apiKey, baseURL }),
    readError,
  };
}

export function urlOf(source: MediaSource): string {
  return source.type === "url" ? source.url : `data:${source.mediaType};base64,${source.data}`;
}

/** Files are for PDFs and the like, so a document that is text is sent as text. */
export function withTextInline(part: ContentPart): ContentPart {
  if (part.type !== "document") return part;
  const text = plainTextOf(part.source);
  if (text === undefined) return part;
  return {
    type: "text",
    text: `<document${part.title ? ` title=${JSON.stringify(part.title)}` : ""}>\n${text}\n</document>`,
  };
}

export function inlineFile({ source, title = "document" }: DocumentPart): { filename: string; file_data: string } {
  const needsExtension = source.mediaType === "application/pdf" && !/\.pdf$/i.test(title);
  return { filename: needsExtension ? `${title}.pdf` : title, file_data: urlOf(source) };
}

/** Results have no error flag here, so their text must say it. */
export function resultContent({ content, isError }: SentResult): ContentPart[] {
  if (!isError) return content;
  const [first, ...rest] = content;
  if (first?.type === "text") return [{ type: "text", text: `Error: ${first.text}` }, ...rest];
  return [{ type: "text", text: "Error:" }, ...content];
}
