/** @jsxImportSource preact */
import type { FunctionComponent } from "preact";
import type { Item } from "../protocol.ts";
import { ChatView } from "./chat-view.tsx";
import { Tabs, type ViewProps } from "./parts.tsx";
import { ProblemCard } from "./problems.tsx";
import { PromptView } from "./prompt-view.tsx";
import { useStored } from "./stored.ts";
import { GeneratedView, SchemaView, SourceView } from "./text-views.tsx";
import { TrialView } from "./trial-view.tsx";

const ownViews: Record<Item["kind"], Record<string, FunctionComponent<ViewProps>>> = {
  agent: { Chat: ChatView, Prompts: PromptView },
  prompt: { Preview: PromptView },
  tool: { Try: TrialView, Schemas: SchemaView },
  output: { Schemas: SchemaView, Try: TrialView },
  route: { Try: TrialView },
};

export function ItemView({ item, outline }: ViewProps) {
  const views: (typeof ownViews)["agent"] = { ...ownViews[item.kind], Source: SourceView, Generated: GeneratedView };
  const names = Object.keys(views);
  const [stored, choose] = useStored<string>(`tab/${item.id}`);
  const chosen = names.find((name) => name === stored) ?? names[0]!;
  const View = views[chosen]!;
  const problems = outline.problems.filter((problem) => problem.item === item.id);
  return (
    <>
      <header class="heading">
        <div class="title">
          <h1>{item.name}</h1>
          <span class="badge accent">{item.kind}</span>
          {item.facts.map((fact) => (
            <span class="badge">{fact}</span>
          ))}
          <span class="place">
            {item.file}:{item.line}
          </span>
        </div>
        {item.description && <p>{item.description}</p>}
        <Tabs label="Views" names={names} chosen={chosen} onChoose={choose} />
      </header>
      {problems.length > 0 && (
        <div class="problems" role="alert" tabIndex={0}>
          {problems.map((problem) => (
            <ProblemCard problem={problem} />
          ))}
        </div>
      )}
      <div class="view" role="tabpanel" aria-label={chosen}>
        <View item={item} outline={outline} />
      </div>
    </>
  );
}
