<!-- @component Draws which of a plan's to-dos come after which. -->
<script lang="ts">
  import type { Member } from '../../../src/engine/overview/page-data';
  import { store } from '../store.svelte';
  import Unticked from '../Unticked.svelte';
  import { layOut, NODE, phaseOf } from './graph';

  let { members }: { members: readonly Member[] } = $props();
  const { width, height, nodes, edges } = $derived(layOut(members));
</script>

<div class="scroll">
  <div class="graph" role="group" aria-label="Dependencies" style:width="{width}px">
    <svg {width} {height} aria-hidden="true">
      <marker id="arrow" viewBox="-6 -4 7 8" markerWidth="7" markerHeight="8" orient="auto">
        <path d="M-5 -3L0 0L-5 3" />
      </marker>
      {#each edges as d, at (at)}<path {d} marker-end="url(#arrow)" />{/each}
    </svg>
    {#each nodes as { member, x, y } (member.resource.ref)}
      {const { resource, state } = $derived(member)}
      <button
        class={state.lane}
        title={[resource.title, state.why].filter(Boolean).join('\n')}
        style:left="{x}px"
        style:top="{y}px"
        style:width="{NODE.width}px"
        style:height="{NODE.height}px"
        onclick={() => store.command('open', { ref: resource.ref })}
      >
        <span class="title">{resource.title}</span>
        <span class="clipped muted">
          #{resource.n} · phase {phaseOf(member)} · {state.name}
          <Unticked of={resource} />
        </span>
      </button>
    {/each}
  </div>
</div>

<style>
  .scroll {
    overflow-x: auto;
  }
  .graph {
    position: relative;
    margin-inline: auto;
  }
  svg {
    display: block;
    fill: none;
    stroke: var(--vscode-descriptionForeground);
  }
  button {
    position: absolute;
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    align-content: space-between;
    padding: 5px 9px;
    border: 1px solid var(--line);
    border-left: 3px solid var(--tone);
    border-radius: 4px;
    background: var(--vscode-editor-background);
    font-size: 12px;
    line-height: 15px;
  }
  button:hover {
    border-color: var(--tone);
  }
  .title {
    max-height: 45px;
    overflow: hidden;
    overflow-wrap: anywhere;
  }
  .muted {
    font-size: 11px;
  }
</style>
