<!-- @component What became of each job. With `alone`, the page is that of the only one. -->
<script lang="ts">
  import type { JobCard } from '../../../src/engine/overview/page-data';
  import {
    capitalized,
    costText,
    RETURNED_BY,
    seatName,
    whyOf,
  } from '../../../src/engine/overview/labels';
  import { counted, oneLine, timeSpan } from '../../../src/engine/system/text';
  import { clock } from '../../ui/clock.svelte';
  import Icon from '../../ui/Icon.svelte';
  import State from '../State.svelte';
  import { store } from '../store.svelte';
  import Outcome from './Outcome.svelte';
  import { STAGES } from '../../../src/engine/overview/stages';

  let { jobs, alone = false }: { jobs: readonly JobCard[]; alone?: boolean } = $props();

  const timeOf = ({ time }: JobCard): string =>
    time ? timeSpan((time.to ?? clock.now) - time.from) : '';
  /** A job may be parked by its reviewer. */
  const seatOf = ({ stage, seat, sessions }: JobCard): string =>
    seatName(
      (stage === 'parked' ? seat : null) ??
        sessions.findLast(({ reviews }) => !reviews)?.seat ??
        '',
    );
</script>

<ul aria-label="Run">
  {#each jobs as job (job.todo)}
    {const { todo: ref, landed, check, stage } = $derived(job)}
    {const why = $derived(job.waiting ? job.waiting.why : whyOf(job))}
    <li>
      <span class="stage">
        <State
          state={job.undone ? { lane: 'held', name: 'reverted' } : (job.waiting ?? STAGES[stage])}
        />
      </span>
      <div class="job">
        {#if !alone}
          <button class="title" onclick={() => store.command('open', { ref })}>
            {job.title} <span class="muted">#{job.n}</span>
          </button>
        {/if}
        {#if why}<p class="muted">{capitalized(why)}</p>{/if}
        <Outcome {job} />
        {#if job.changed}<p class="caution">
            <Icon name="warning" /> An agent has {job.changed} this to-do since the run began
          </p>{/if}
        {#each job.returns as { by, summary }, at (at)}
          <p class="muted">
            <Icon name="history" />
            {RETURNED_BY[by]}{['check', 'hook', 'message', 'inspection', 'tests'].includes(by)
              ? ''
              : `: ${oneLine(summary, 200)}`}
          </p>
        {/each}
        {#if job.kept}<p class="muted">Its work is kept in {job.kept}</p>{/if}
        {#if job.attempts.length > 0}
          <p class="links">
            {#if stage !== 'skipped' || landed}
              <button
                class="link"
                title={landed?.files.join('\n')}
                onclick={() => store.command('showDiff', { ref })}
              >
                Diff{landed
                  ? `: ${counted(landed.count, 'file')}, +${landed.added} −${landed.removed}`
                  : ''}
              </button>
              {#if store.writable}<button
                  class="link"
                  onclick={() => store.command('tryTodo', { ref })}
                >
                  Try
                </button>{/if}
            {/if}
            {#if check}<button class="link" onclick={() => store.command('showCheckLog', { ref })}>
                Check {check}
              </button>{/if}
            <button class="link" onclick={() => store.command('showTranscript', { ref })}>
              Transcript
            </button>
            {#if job.seat && (stage === 'working' || stage === 'parked')}
              <button
                class="link"
                onclick={() => store.command('showSeat', { seat: job.seat ?? '' })}
              >
                Watch
              </button>
            {/if}
            {#if landed?.commit}<span class="muted">{landed.commit.slice(0, 7)}</span>{/if}
          </p>
        {/if}
      </div>
      <p
        class="spent muted"
        title={job.tokens ? `${job.tokens.toLocaleString()} tokens` : undefined}
      >
        {seatOf(job)}<br />{[timeOf(job), costText(job)].filter(Boolean).join(' · ')}
      </p>
    </li>
  {/each}
</ul>

<style>
  li {
    display: grid;
    grid-template-columns: 116px minmax(0, 1fr) auto;
    gap: 10px;
    padding: 8px 0;
    border-top: 1px solid var(--line);
  }
  .job {
    display: grid;
    gap: 2px;
    align-content: start;
    overflow-wrap: anywhere;
  }
  .title {
    font-weight: 600;
  }
  .title span {
    font-weight: 400;
  }
  .title:hover {
    text-decoration: underline;
  }
  .links {
    display: flex;
    flex-wrap: wrap;
    gap: 0 14px;
    font-size: 12px;
  }
  .spent {
    font-size: 12px;
    text-align: end;
  }
</style>
