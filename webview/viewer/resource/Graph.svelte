<!-- @component Draws which of some rows come after which. -->
<script lang="ts">
  import type { Row } from '../../../src/engine/overview/page-data';
  import { store } from '../store.svelte';
  import { layOut, type Placed } from './graph';

  let { rows }: { rows: readonly Row[] } = $props();

  const [WIDTH, HEIGHT, GAP_X, GAP_Y] = [160, 46, 34, 10];
  const nodes = $derived(layOut(rows));
  const left = ({ column }: Placed): number => column * (WIDTH + GAP_X);
  const top = ({ slot }: Placed): number => slot * (HEIGHT + GAP_Y);
  const width = $derived(Math.max(...nodes.map(left)) + WIDTH);
  const height = $derived(Math.max(...nodes.map(top)) + HEIGHT);

  function arrow(from: Placed, to: Placed): string {
    const [x1, y1] = [left(from) + WIDTH, top(from) + HEIGHT / 2];
    const [x2, y2] = [left(to) - 2, top(to) + HEIGHT / 2];
    const bend = GAP_X / 2;
    return `M${x1} ${y1}H${x2 - GAP_X + 2}C${x2 - bend} ${y1} ${x2 - bend} ${y2} ${x2} ${y2}m-5 -4l5 4l-5 4`;
  }
</script>

<div class="graph" role="group" aria-label="Dependencies">
  <svg {width} {height} aria-hidden="true">
    {#each nodes as node (node.row.resource.ref)}
      {#each node.after as earlier, at (at)}<path d={arrow(earlier, node)} />{/each}
    {/each}
  </svg>
  {#each nodes as node (node.row.resource.ref)}
    {const { resource, standing } = $derived(node.row)}
    <button
      class={standing.lane}
      title={[resource.title, standing.why].filter(Boolean).join('\n')}
      style:left="{left(node)}px"
      style:top="{top(node)}px"
      style:width="{WIDTH}px"
      style:height="{HEIGHT}px"
      onclick={() => store.command('open', { ref: resource.ref })}
    >
      <span class="clipped">{resource.title}</span>
      <span class="clipped muted">
        #{resource.n} · {[standing.state, standing.seat].filter(Boolean).join(' · ')}
      </span>
    </button>
  {/each}
</div>

<style>
  .graph {
    position: relative;
    overflow-x: auto;
  }
  svg {
    display: block;
    fill: none;
    stroke: var(--vscode-descriptionForeground);
  }
  button {
    position: absolute;
    display: grid;
    align-content: center;
    padding: 0 9px;
    border: 1px solid var(--line);
    border-left: 3px solid var(--tone);
    border-radius: 4px;
    background: var(--vscode-editor-background);
    font-size: 12px;
  }
  button:hover {
    border-color: var(--tone);
  }
  .muted {
    font-size: 11px;
  }
</style>
