import type { GenerateContentConfig, GoogleGenAI, GoogleGenAIOptions } from "@google/genai";
import type { Model } from "../agent/index.ts";
import { createAdapter, type AdapterOptions, type Exchange, type Reply } from "../model/index.ts";
import { readError } from "./errors.ts";
import { Frames } from "./reply.ts";
import { isBeforeGemini3, toBody, toCountBody, type Body } from "./request.ts";

type Client = Pick<GoogleGenAI, "models">;

export interface GeminiOptions extends AdapterOptions<Client, Body> {
  model: string;
}

/** How often one turn is continued after the provider has broken it off. */
const maxContinuations = 10;

function connect(sdk: { GoogleGenAI: typeof GoogleGenAI }, { apiKey, baseURL }: GeminiOptions): Client {
  const settings: GoogleGenAIOptions = {
    ...(apiKey && { apiKey }),
    ...(baseURL && { httpOptions: { baseUrl: baseURL } }),
  };
  const client = new sdk.GoogleGenAI(settings);
  if (client.vertexai) return client;
  // With no key, the SDK would go looking for Google Cloud credentials.
  if (!client["apiKey"]) throw new Error("Missing credentials. Pass apiKey, or set GEMINI_API_KEY.");
  // The SDK's major versions default to different versions of the API.
  return new sdk.GoogleGenAI({ ...settings, apiVersion: "v1beta" });
}

/** Gemini, through `generateContent`. */
export function gemini(options: GeminiOptions): Model {
  const { model } = options;

  function transport({ signal }: Exchange, { httpOptions }: GenerateContentConfig) {
    if (!options.client) return { abortSignal: signal };
    return { abortSignal: signal, httpOptions: { ...httpOptions, retryOptions: { attempts: 1 } } };
  }

  async function send({ models }: Client, body: Body, exchange: Exchange): Promise<Reply> {
    const frames = new Frames(exchange);
    // Left to itself, the SDK continues a turn without limit, and hides what each request cost.
    const config: GenerateContentConfig = Object.assign({}, body.config, transport(exchange, body.config));
    config.automaticContinuation = false;
    for (let continued = 0; ; continued++) {
      const request = { ...body, config };
      if (exchange.isHeard) for await (const frame of await models.generateContentStream(request)) frames.add(frame);
      else frames.add(await models.generateContent(request));
      const token = continued < maxContinuations && frames.takeContinuation();
      if (!token) return frames.toReply();
      config.continuationToken = token;
    }
  }

  return createAdapter(options, {
    provider: "gemini",
    api: "gemini",
    id: model,
    capabilities: {
      streaming: true,
      tools: true,
      parallelToolCalls: true,
      forcedToolChoice: true,
      structuredOutput: isBeforeGemini3(model) ? undefined : true,
      images: true,
      documents: true,
      thinking: true,
      promptCaching: true,
      ...options.capabilities,
      systemNotes: false,
    },
    sdkName: "@google/genai",
    importSdk: () => import("@google/genai"),
    connect: (sdk) => connect(sdk, options),
    takesCallId: () => true,
    takesOutputWithTools: !isBeforeGemini3(model),
    toBody: (prompt, request) => toBody(model, prompt, request),
    send,
    async count({ models }, body, exchange) {
      const counted = await models.countTokens({ ...toCountBody(body), config: transport(exchange, body.config) });
      if (counted.totalTokens === undefined) throw exchange.endedEarly();
      return counted.totalTokens;
    },
    readError,
  });
}
