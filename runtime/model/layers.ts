// How wrappers find each other, so that they behave alike in whatever order they are stacked.
import type { Model } from "../agent/index.ts";

/** A wrapper that can be built again around changed inner models. */
interface Layer {
  kind: "retry" | "fallback" | "limit";
  rebuild(change: (inner: Model) => Model): Model;
}

const layerKey = Symbol.for("agentflow.layer");

/** A model with a `generate` of its own, and everything else from `inner`. */
export function wrapModel(inner: Model, generate: Model["generate"], layer?: Layer): Model {
  const { provider, id, capabilities } = inner;
  const model: Model = { provider, id, capabilities, countTokens: inner.countTokens?.bind(inner), generate };
  // Not enumerable: a user's `{ ...model, generate }` must not be rebuilt without its `generate`.
  return Object.defineProperty(model, layerKey, { value: layer && { ...layer, generate } });
}

/** Applies `change` to the models that lie beneath all layers of the given kinds. */
export function beneath(kinds: Layer["kind"][], model: Model, change: (inner: Model) => Model): Model {
  const layer = (model as { [layerKey]?: Layer & Pick<Model, "generate"> })[layerKey];
  if (layer?.generate !== model.generate || !kinds.includes(layer.kind)) return change(model);
  return layer.rebuild((inner) => beneath(kinds, inner, change));
}
