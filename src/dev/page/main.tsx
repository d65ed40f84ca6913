/** @jsxImportSource preact */
import { render } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { useOutline } from "./api.ts";
import { ItemView } from "./item-view.tsx";
import { Empty, Notice } from "./parts.tsx";
import { ProblemsView } from "./problems.tsx";
import { headings, problemsId, Sidebar } from "./sidebar.tsx";
import { linkTo } from "./words.ts";

function App() {
  const { outline, isLive } = useOutline();
  const [hash, setHash] = useState(location.hash);
  useLayoutEffect(() => addEventListener("hashchange", () => setHash(location.hash)), []);

  const items = Object.keys(headings).flatMap((kind) => outline?.items.filter((item) => item.kind === kind) ?? []);
  const item = hash === "" ? items[0] : items.find(({ id }) => linkTo(id) === hash);
  const showsProblems = hash === linkTo(problemsId) || (!item && outline?.problems.length !== 0);
  useEffect(() => void (document.title = item ? `${item.name} · af dev` : "af dev"), [item?.name]);
  if (!outline) return null;
  return (
    <>
      <button class="skip" onClick={() => document.querySelector("main")!.focus()}>
        Skip to content
      </button>
      <Sidebar outline={outline} current={showsProblems ? problemsId : (item?.id ?? "")} isLive={isLive} />
      <main tabIndex={-1}>
        <Notice
          text={isLive ? outline.failure : "af dev has stopped. This page will reconnect when it starts again."}
        />
        {item && <ItemView key={item.id} item={item} outline={outline} />}
        {showsProblems && <ProblemsView outline={outline} />}
        {!item && !showsProblems && (
          <Empty title="Nothing here">It was renamed or removed. Choose another from the list.</Empty>
        )}
      </main>
    </>
  );
}

render(<App />, document.body);
