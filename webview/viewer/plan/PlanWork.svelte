<!-- @component A plan's to-dos: as its run has them, as a list by phase, or as a graph. -->
<script lang="ts">
  import type { Detail, RunCard } from '../../../src/engine/overview/page-data';
  import { recall, remember } from '../../ui/editor';
  import RunDetails from '../run/RunDetails.svelte';
  import Undo from '../Undo.svelte';
  import Graph from './Graph.svelte';
  import Phases from './Phases.svelte';

  let { detail, run, canEdit }: { detail: Detail; run: RunCard | undefined; canEdit: boolean } =
    $props();

  const views = $derived([
    ...(run ? ['Run'] : []),
    'To-dos',
    ...(detail.members.length > 1 ? ['Graph'] : []),
  ]);
  // A new run comes to the front.
  const key = $derived(`view of ${detail.resource.ref} ${run?.id}`);
  let chosen = $derived(recall(key, ''));
  const view = $derived(views.includes(chosen) ? chosen : views[0]);
</script>

<section class="stack">
  <div class="views inline">
    {#each views as name (name)}
      <button aria-pressed={name === view} onclick={() => remember(key, (chosen = name))}>
        {name}
      </button>
    {/each}
    <Undo />
  </div>
  {#if view === 'Run' && run}<RunDetails {run} />
  {:else if view === 'Graph'}<Graph {detail} />
  {:else}<Phases {detail} {canEdit} />{/if}
</section>

<style>
  section {
    gap: 12px;
    font-size: 13px;
  }
  .views {
    gap: 18px;
    border-bottom: 1px solid var(--line);
  }
  button {
    margin-bottom: -1px;
    padding: 4px 0;
    border-bottom: 2px solid transparent;
    color: var(--muted);
  }
  [aria-pressed='true'] {
    border-color: var(--vscode-focusBorder);
    color: inherit;
    font-weight: 600;
  }
</style>
