export type { Shape } from "./analysis/shape.ts";
