/** @jsxImportSource preact */
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Item, Outline } from "../protocol.ts";
import { count, linkTo } from "./words.ts";

export const problemsId = "problems";
export const headings = { agent: "Agents", prompt: "Prompts", tool: "Tools", output: "Outputs", route: "Routes" };

export function Sidebar({ outline, current, isLive }: { outline: Outline; current: string; isLive: boolean }) {
  const [filter, setFilter] = useState("");
  const search = useRef<HTMLInputElement | null>(null);
  const words = filter.toLowerCase().split(/\s+/);
  const matches = outline.items.filter(({ id }) => words.every((word) => id.toLowerCase().includes(word)));

  useLayoutEffect(() => {
    addEventListener("keydown", (event) => {
      if (event.key !== "/" || (event.target as HTMLElement).matches("input, textarea, select")) return;
      event.preventDefault();
      search.current!.select();
    });
  }, []);

  return (
    <nav class="sidebar" aria-label="Project" onKeyDown={moveFocus}>
      <div class="brand">
        <img src="/icon.svg" alt="" width={24} height={24} />
        <strong>{outline.name}</strong>
        <span class={isLive ? "live" : "live lost"} role="status">
          {isLive ? "Live" : "Offline"}
        </span>
      </div>
      <div class="search">
        <input
          ref={search}
          aria-label="Filter"
          placeholder="Filter"
          value={filter}
          onInput={({ currentTarget }) => setFilter(currentTarget.value)}
        />
        <kbd>/</kbd>
      </div>
      <div class="items">
        {Object.entries(headings).map(([kind, heading]) => {
          const items = matches.filter((item) => item.kind === kind);
          return (
            items.length > 0 && (
              <section>
                <h2>{heading}</h2>
                {items.map((item) => (
                  <Link item={item} outline={outline} isCurrent={item.id === current} />
                ))}
              </section>
            )
          );
        })}
        {matches.length === 0 && <p class="help">Nothing matches.</p>}
      </div>
      <a class="summary" href={linkTo(problemsId)} aria-current={current === problemsId && "page"}>
        <span class="name">
          {outline.problems.length > 0 ? count(outline.problems.length, "problem") : "No problems"}
        </span>
        <Dot problems={outline.problems} />
      </a>
    </nav>
  );
}

function Link({ item, outline, isCurrent }: { item: Item; outline: Outline; isCurrent: boolean }) {
  const [method, path] = item.kind === "route" ? item.name.split(" ") : [];
  const hasNamesake = outline.items.some(
    (other) => other !== item && other.kind === item.kind && other.name === item.name,
  );
  return (
    <a href={linkTo(item.id)} title={item.file} aria-current={isCurrent && "page"}>
      {method && <span class="method">{method} </span>}
      <span class="name">
        {path ?? item.name} {hasNamesake && <small>{item.file}</small>}
      </span>
      <Dot problems={outline.problems.filter((problem) => problem.item === item.id)} />
    </a>
  );
}

function Dot({ problems }: Pick<Outline, "problems">) {
  if (problems.length === 0) return null;
  const severity = problems.some((problem) => problem.severity === "error") ? "error" : "warning";
  return <span class={`dot ${severity}`} role="img" aria-label={`has ${severity}s`} />;
}

/** The arrows step through the filter and the links, and Enter in the filter opens the first match. */
function moveFocus(event: KeyboardEvent): void {
  const stops = [...(event.currentTarget as HTMLElement).querySelectorAll<HTMLElement>("input, a")];
  const index = stops.indexOf(event.target as HTMLElement);
  const opens = event.key === "Enter" && index === 0;
  if (!opens && event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
  event.preventDefault();
  const next = stops[index + (event.key === "ArrowUp" ? -1 : 1)];
  next?.focus();
  if (opens) next?.click();
}
