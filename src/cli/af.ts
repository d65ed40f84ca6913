#!/usr/bin/env node
const modules = process.getBuiltinModule("node:module");
// From Node 22 on, compiled code is kept between runs.
(modules as { enableCompileCache?(): void }).enableCompileCache?.();

// `af gen` runs in every build, so it has a bundle of its own: one CommonJS file loads far sooner than many modules.
if (process.argv[2] === "gen") modules.createRequire(import.meta.url)("./gen-only.cjs");
else void import("./all-commands.js");
