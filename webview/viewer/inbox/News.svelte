<!-- @component The runs that are under way, and those that have ended until the user dismisses them. -->
<script lang="ts">
  import type { RunCard } from '../../../src/engine/overview/page-data';
  import { headlineOf, spelled } from '../../../src/engine/overview/labels';
  import Button from '../../ui/Button.svelte';
  import RunSummary from '../run/RunSummary.svelte';
  import { store } from '../store.svelte';

  const endOf = ({ ended }: RunCard): number => ended ?? Number.MAX_SAFE_INTEGER;
  const runs = $derived(
    [...store.runs.values()].sort((a, b) => endOf(b) - endOf(a) || b.started - a.started),
  );
  const latest = $derived(runs.find(({ ended }) => ended !== null));
  const unfolded = $state<Record<string, boolean>>({});
</script>

<h2 class="caption">{runs.some(({ missed }) => missed) ? 'While you were away' : 'Under way'}</h2>
{#each runs as run (run.id)}
  {const folds = $derived(run.ended !== null && run !== latest)}
  {const folded = $derived(folds && !unfolded[run.id])}
  <div class={['run', { folded }]} role="group" aria-label="Run of {spelled(run.label)}">
    <p class="name">
      <button
        class="clipped"
        title={run.title}
        onclick={() => store.command('showRun', { run: run.id })}
      >
        <b>{headlineOf(run)}{folded && run.standing === 'unmerged' ? ', not merged' : ''}</b>
        <span class="muted">{run.title}</span>
      </button>
      {#if folds}
        <Button
          icon={folded ? 'chevron-down' : 'chevron-up'}
          label={folded ? 'Show More' : 'Show Less'}
          onclick={() => (unfolded[run.id] = folded)}
        />
      {/if}
      {#if run.ended !== null}
        <Button
          icon="close"
          label="Dismiss"
          onclick={() => store.ask({ ask: 'dismiss-run', run: run.id })}
        />
      {/if}
    </p>
    {#if !folded}<RunSummary {run} brief />{/if}
  </div>
{/each}

<style>
  .run {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 2px;
    padding: 6px 9px 9px;
    border: 1px solid var(--line);
    border-radius: 4px;
    font-size: 12px;
  }
  .name {
    display: flex;
    font-size: 13px;
  }
  .folded {
    padding-block: 2px;
  }
  button {
    flex: 1;
  }
  b {
    font-weight: 600;
  }
  button:hover b {
    text-decoration: underline;
  }
</style>
