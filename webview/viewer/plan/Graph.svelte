<!-- @component Draws a plan's phases, and which of its to-dos come after which. -->
<script lang="ts">
  import type { Detail } from '../../../src/engine/overview/page-data';
  import { nameOf, phaseTitle } from '../../../src/engine/overview/labels';
  import { store } from '../store.svelte';
  import Unticked from '../Unticked.svelte';
  import { layOut, NODE_HEIGHT } from './graph';

  let { detail }: { detail: Detail } = $props();

  let width = $state(0);
  /** The to-do whose arrows stand out. */
  let pointed = $state('');
  const { height, nodeWidth, bands, nodes, edges } = $derived(layOut(detail.members, width));
</script>

<div class="graph" role="group" aria-label="Dependencies" bind:clientWidth={width}>
  {#each bands as band (band.phase)}
    <div class="band" style:top="{band.top}px" style:height="{band.height}px"></div>
  {/each}
  <svg width="100%" {height} aria-hidden="true">
    <marker id="arrow" viewBox="-6 -4 7 8" markerWidth="7" markerHeight="8" orient="auto">
      <path d="M-5 -3L0 0L-5 3" />
    </marker>
    {#each edges as { path, ends }, at (at)}
      <path d={path} class={{ pointed: ends.includes(pointed) }} marker-end="url(#arrow)" />
    {/each}
  </svg>
  {#each bands as { phase, top } (phase)}
    <h2 class="clipped" style:top="{top}px">{phaseTitle(detail.resource, phase)}</h2>
  {/each}
  {#each nodes as { member, x, y } (member.resource.ref)}
    {const { resource, state, after } = $derived(member)}
    <button
      class="tile stack small {state.lane}"
      title={[resource.title, ...after.map((each) => `After ${nameOf(each)}`)].join('\n')}
      style:left="{x}px"
      style:top="{y}px"
      style:width="{nodeWidth}px"
      style:height="{NODE_HEIGHT}px"
      onpointerenter={() => (pointed = resource.ref)}
      onpointerleave={() => (pointed = '')}
      onfocus={() => (pointed = resource.ref)}
      onclick={() => store.command('open', { ref: resource.ref })}
    >
      <span class="clamped">{resource.title}</span>
      <span class="clipped muted">#{resource.n} · {state.name} <Unticked of={resource} /></span>
    </button>
  {/each}
</div>

<style>
  .graph {
    position: relative;
  }
  .band {
    position: absolute;
    width: 100%;
    border: 1px solid var(--line);
    border-radius: 6px;
    background: var(--raised);
  }
  h2 {
    position: absolute;
    right: 0;
    max-width: 100%;
    padding: 7px 18px;
    font-size: 13px;
  }
  svg {
    position: relative;
    display: block;
    fill: none;
    stroke: var(--vscode-descriptionForeground);
  }
  .pointed {
    stroke: var(--vscode-focusBorder);
    stroke-width: 2;
  }
  button {
    position: absolute;
    gap: 0;
    align-content: space-between;
    padding: 5px 9px;
    line-height: 15px;
  }
  button:hover {
    border-color: var(--tone);
  }
  .muted {
    font-size: 11px;
  }
</style>
