<!-- @component The runs that are under way, and those that have ended until the user dismisses them. -->
<script lang="ts">
  import { headlineOf } from '../../../src/engine/overview/words';
  import Button from '../../ui/Button.svelte';
  import RunSummary from '../run/RunSummary.svelte';
  import { store } from '../store.svelte';

  let { title }: { title: string } = $props();

  const runs = $derived([...store.runs.values()].sort((a, b) => b.started - a.started));
</script>

<h2 class="caption">{title}</h2>
{#each runs as run (run.id)}
  <div class="run" role="group" aria-label="Run of {run.label}">
    <p class="name">
      <button
        class="clipped"
        title={run.title}
        onclick={() => store.command('showRun', { run: run.id })}
      >
        <b>{headlineOf(run)}</b> <span class="muted">{run.title}</span>
      </button>
      {#if run.ended !== null}
        <Button
          icon="close"
          label="Dismiss"
          onclick={() => store.ask({ ask: 'dismiss-run', run: run.id })}
        />
      {/if}
    </p>
    <RunSummary {run} brief />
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
    justify-content: space-between;
    font-size: 13px;
  }
  b {
    font-weight: 600;
  }
  button:hover b {
    text-decoration: underline;
  }
</style>
