import type { LanguageModelV3, LanguageModelV4, LanguageModelV4CallOptions } from "@ai-sdk/provider";
import type { Capabilities, Model } from "../agent/index.ts";
import { createAdapter, portableCallId } from "../model/index.ts";
import { readError } from "./errors.ts";
import { readReply } from "./reply.ts";
import { callOptionsOf, dialectOf } from "./request.ts";

type Setting = "temperature" | "topP" | "topK" | "seed" | "stopSequences" | "headers" | "providerOptions";

export interface AiSdkModelOptions extends Pick<LanguageModelV4CallOptions, Setting> {
  /** What the model cannot do, which the AI SDK does not say. */
  capabilities?: Capabilities | undefined;
  /** How long the provider may stay silent before the call fails. Default 10 minutes. */
  idleTimeoutMs?: number | undefined;
}

/** A model of any AI SDK provider, version 6 or 7, as an agent's model. */
export function aiSdkModel(languageModel: LanguageModelV3 | LanguageModelV4, options: AiSdkModelOptions = {}): Model {
  const { capabilities, idleTimeoutMs, ...settings } = options;
  const version: unknown = languageModel?.specificationVersion;
  if (version !== "v3" && version !== "v4") {
    throw new TypeError('aiSdkModel takes a model object from a provider for AI SDK 6 or 7, such as mistral("...")');
  }
  // The two versions differ, in what is used here, only by how files are sent and by `reasoning`.
  const client = languageModel as LanguageModelV4;
  const dialect = dialectOf(client.provider);
  if (dialect === "openai" && client.provider.endsWith(".responses")) {
    // Otherwise history is sent as references to what OpenAI has stored, and breaks when that expires.
    const { providerOptions } = settings;
    settings.providerOptions = { ...providerOptions, openai: { store: false, ...providerOptions?.["openai"] } };
  }
  return createAdapter<LanguageModelV4, LanguageModelV4CallOptions, undefined>(
    { client, idleTimeoutMs },
    {
      provider: client.provider,
      api: `ai-sdk/${client.provider}`,
      id: client.modelId,
      capabilities: { streaming: true, ...(version === "v3" && { thinking: false }), ...capabilities },
      takesCallId: (id, isOwn) => isOwn || portableCallId.test(id),
      takesOutputWithTools: dialect === "openai" || dialect === "anthropic",
      sdkName: "ai",
      importSdk: async () => undefined,
      connect: () => client,
      toBody: (prompt, request) => ({ ...settings, ...callOptionsOf(prompt, request, { dialect, version }) }),
      async send(model, body, exchange) {
        const { stream } = await model.doStream({ ...body, abortSignal: exchange.signal });
        return readReply(stream, exchange);
      },
      readError,
    },
  );
}
