/**
 * Groups the nodes that lead to each other, by Tarjan's algorithm. A group comes after all that it leads to.
 * It keeps its own stack, since a chain of declarations may be longer than the call stack.
 */
export function groupByCycle<Node>(nodes: Iterable<Node>, next: (node: Node) => Node[]): Node[][] {
  const groups: Node[][] = [];
  const ungrouped: Node[] = [];
  /** Where each node stands in `ungrouped`, or `Infinity` once it has left. */
  const places = new Map<Node, number>();
  function enter(node: Node) {
    const place = ungrouped.push(node) - 1;
    places.set(node, place);
    return { place, earliest: place, targets: next(node).values() };
  }

  for (const root of nodes) {
    const path = places.has(root) ? [] : [enter(root)];
    for (let step = path.at(-1); step; step = path.at(-1)) {
      const { done, value: target } = step.targets.next();
      if (!done) {
        if (places.has(target)) step.earliest = Math.min(step.earliest, places.get(target)!);
        else path.push(enter(target));
        continue;
      }
      path.pop();
      if (step.earliest < step.place) {
        path.at(-1)!.earliest = Math.min(path.at(-1)!.earliest, step.earliest);
      } else {
        groups.push(ungrouped.splice(step.place));
        for (const node of groups.at(-1)!) places.set(node, Infinity);
      }
    }
  }
  return groups;
}
