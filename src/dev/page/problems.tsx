/** @jsxImportSource preact */
import type { Outline, Problem } from "../protocol.ts";
import { Empty } from "./parts.tsx";
import { linkTo } from "./words.ts";

export function ProblemCard({ problem }: { problem: Problem }) {
  const { severity, code, message, hint, file, line, excerpt, item } = problem;
  const place = `${file}:${line}`;
  return (
    <article class={`problem ${severity}`}>
      <header>
        <span class={`badge ${severity === "error" ? "bad" : "warn"}`}>
          {severity} {code}
        </span>
        <strong>{withCode(message)}</strong>
        <span class="place">{item ? <a href={linkTo(item)}>{place}</a> : place}</span>
      </header>
      <pre>{excerpt}</pre>
      <p>{withCode(hint)}</p>
    </article>
  );
}

export function ProblemsView({ outline }: { outline: Outline }) {
  return (
    <>
      <header class="heading">
        <h1>Problems</h1>
      </header>
      <div class="pane" tabIndex={0}>
        {outline.problems.length === 0 && <Empty title="No problems">Every file compiles.</Empty>}
        {outline.problems.map((problem) => (
          <ProblemCard problem={problem} />
        ))}
      </div>
    </>
  );
}

/** Diagnostics put names between backticks. */
export function withCode(text: string) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 === 1 ? <code>{part}</code> : part));
}
