<!-- @component Who worked when: a line for each to-do, with a bar for each seat's time at it. -->
<script lang="ts">
  import type { RunCard } from '../../../src/engine/overview/page-data';
  import { seatName } from '../../../src/engine/overview/labels';
  import { timeSpan } from '../../../src/engine/system/text';
  import { clock } from '../../ui/clock.svelte';
  import { timeOfDay } from '../words';

  let { run }: { run: RunCard } = $props();

  /** Those of the branch's latest run. */
  const jobs = $derived(run.jobs.filter(({ time }) => time !== null && time.from >= run.started));
  const end = $derived(
    run.ended ??
      jobs
        .flatMap(({ sessions }) => sessions)
        .reduce((last, { from, to }) => Math.max(last, to ?? from), clock.now),
  );
  const share = (ms: number): string =>
    `${(100 * Math.max(ms, 0)) / Math.max(end - run.started, 1)}%`;
</script>

{#if jobs.length > 0}
  <div class="timeline" role="group" aria-label="Timeline">
    {#each jobs as { todo, n, sessions } (todo)}
      <span class="muted">#{n}</span>
      <p>
        {#each sessions as { seat, reviews, from, to }, at (at)}
          {const name = $derived(seatName(seat) + (reviews ? ', reviewing' : ''))}
          <span
            class={['session clipped', reviews ? 'held' : 'doing']}
            title="{name}: {timeOfDay(from)}, {timeSpan((to ?? end) - from)}"
            style:left={share(from - run.started)}
            style:width={share((to ?? end) - from)}
          >
            {name}
          </span>
        {/each}
      </p>
    {/each}
    <span></span>
    <p class="axis muted">
      <span>{timeOfDay(run.started)}</span><span>{run.ended ? timeOfDay(end) : 'now'}</span>
    </p>
  </div>
{/if}

<style>
  .timeline {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    gap: 3px 8px;
    padding-top: 10px;
    border-top: 1px solid var(--line);
    font-size: 11px;
    line-height: 16px;
  }
  p {
    position: relative;
    height: 18px;
  }
  .session {
    position: absolute;
    min-width: 3px;
    border: 1px solid var(--tone);
    border-radius: 3px;
    background: color-mix(in srgb, var(--tone) 18%, var(--vscode-editor-background));
    text-indent: 5px;
  }
  .axis {
    display: flex;
    justify-content: space-between;
  }
</style>
