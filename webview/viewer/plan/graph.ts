import type { Member } from '../../../src/engine/overview/page-data';
import { phaseOf } from '../../../src/engine/workflow/phases';

export const NODE_HEIGHT = 62;
const NODE_WIDTH = { least: 130, most: 200 };
const GAP = { x: 18, y: 26 };
/** Inside a phase's band. Its title is at the top. */
const PADDING = { side: 18, top: 34, bottom: 13 };
const BAND_GAP = 8;

type Todo = Pick<Member, 'resource' | 'after'>;

interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Drawing<T> {
  readonly height: number;
  readonly nodeWidth: number;
  readonly bands: readonly { phase: number; top: number; height: number }[];
  readonly nodes: readonly (Point & { readonly member: T })[];
  /** `path` is an SVG path, and `ends` has the refs of its two to-dos. */
  readonly edges: readonly { path: string; ends: readonly string[] }[];
}

/** Draws each phase as a band, and each to-do below those that come first. Rows wrap at `width`. */
export function layOut<T extends Todo>(members: readonly T[], width: number): Drawing<T> {
  const room = width - 2 * PADDING.side + GAP.x;
  const columns = Math.max(Math.floor(room / (NODE_WIDTH.least + GAP.x)), 1);
  const nodeWidth = Math.min(Math.floor(room / columns) - GAP.x, NODE_WIDTH.most);
  const nodes: (Point & { member: T })[] = [];
  const bands: Drawing<T>['bands'][number][] = [];
  let top = 0;
  const phases = new Set(members.map(({ resource }) => phaseOf(resource)));
  for (const phase of [...phases].sort((a, b) => a - b)) {
    const own = members.filter(({ resource }) => phaseOf(resource) === phase);
    let y = top + PADDING.top;
    for (const layer of layersOf(own)) {
      for (const [at, member] of layer.entries()) {
        const x = PADDING.side + (at % columns) * (nodeWidth + GAP.x);
        nodes.push({ member, x, y: y + Math.floor(at / columns) * (NODE_HEIGHT + GAP.y) });
      }
      y += Math.ceil(layer.length / columns) * (NODE_HEIGHT + GAP.y);
    }
    const height = y - GAP.y + PADDING.bottom - top;
    bands.push({ phase, top, height });
    top += height + BAND_GAP;
  }
  const byRef = new Map(nodes.map((node) => [node.member.resource.ref, node]));
  const edges = nodes.flatMap((to) =>
    to.member.after.flatMap(({ ref }) => {
      const from = byRef.get(ref);
      return from ? { path: pathOf(from, to, nodeWidth), ends: [ref, to.member.resource.ref] } : [];
    }),
  );
  return { height: Math.max(top - BAND_GAP, 0), nodeWidth, bands, nodes, edges };
}

/** First those that come after none of the others, and so on. A cycle is one last layer. */
function layersOf<T extends Todo>(members: readonly T[]): T[][] {
  const layers: T[][] = [];
  for (let left = members; left.length > 0;) {
    const waiting = new Set(left.map(({ resource }) => resource.ref));
    const free = left.filter(({ after }) => !after.some(({ ref }) => waiting.has(ref)));
    const layer = new Set(free.length > 0 ? free : left);
    layers.push([...layer]);
    left = left.filter((member) => !layer.has(member));
  }
  return layers;
}

/** An arrow that passes a row runs between the columns, so that no to-do hides it. */
function pathOf(from: Point, to: Point, nodeWidth: number): string {
  const start = { x: from.x + nodeWidth / 2, y: from.y + NODE_HEIGHT };
  const end = { x: to.x + nodeWidth / 2, y: to.y };
  const drop = end.y - start.y;
  if (drop > 0 && drop < NODE_HEIGHT) {
    const middle = start.y + drop / 2;
    return `M${start.x} ${start.y}C${start.x} ${middle} ${end.x} ${middle} ${end.x} ${end.y}`;
  }
  const [left, right] = [to.x - GAP.x / 2, to.x + nodeWidth + GAP.x / 2];
  const gutter = from.x > to.x ? right : left;
  const side = from.x > to.x ? to.x + nodeWidth : to.x;
  return `M${start.x} ${start.y}v7H${gutter}V${to.y + NODE_HEIGHT / 2}H${side}`;
}
