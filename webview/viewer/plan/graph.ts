import { graphlib, layout } from '@dagrejs/dagre';
import type { Member } from '../../../src/engine/overview/page-data';

export const NODE = { width: 190, height: 74 };

interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Drawing {
  readonly width: number;
  readonly height: number;
  readonly nodes: readonly (Point & { readonly member: Member })[];
  /** SVG paths. */
  readonly edges: readonly string[];
}

export function phaseOf({ resource: { data } }: Member): number {
  return typeof data.phase === 'number' ? Math.max(data.phase, 1) : 1;
}

/** Puts each to-do below those that must be done first. */
export function layOut(members: readonly Member[]): Drawing {
  const graph = new graphlib.Graph().setGraph({ nodesep: 14, ranksep: 34, marginx: 1, marginy: 1 });
  for (const { resource } of members) graph.setNode(resource.ref, { ...NODE });
  for (const { resource, after } of members) {
    for (const { ref } of after) if (graph.hasNode(ref)) graph.setEdge(ref, resource.ref, {});
  }
  layout(graph);
  const { width = 0, height = 0 } = graph.graph() as Partial<Drawing>;
  const nodes = members.map((member) => {
    const { x, y } = graph.node(member.resource.ref) as Point;
    return { member, x: x - NODE.width / 2, y: y - NODE.height / 2 };
  });
  const edges = graph.edges().map((edge) => {
    const { points } = graph.edge(edge) as { points: Point[] };
    return `M${points.map(({ x, y }) => `${x} ${y}`).join('L')}`;
  });
  return { width, height, nodes, edges };
}
