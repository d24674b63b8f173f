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
  import State from '../State.svelte';
  import { store } from '../store.svelte';
  import Outcome from './Outcome.svelte';
  import { STAGES } from '../../../src/engine/overview/stages';
  import Note from '../../ui/Note.svelte';
  import CommandLink from '../CommandLink.svelte';

  let { jobs, alone = false }: { jobs: readonly JobCard[]; alone?: boolean } = $props();

  const SUMMARY_IS_OUTPUT = ['check', 'hook', 'message', 'inspection', 'tests'];
  const diffLabel = ({ landed }: JobCard): string =>
    landed ? `Diff: ${counted(landed.count, 'file')}, +${landed.added} −${landed.removed}` : 'Diff';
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
          <button class="title opens" onclick={() => store.command('open', { ref })}>
            {job.title} <span class="muted">#{job.n}</span>
          </button>
        {/if}
        {#if why}<p class="muted">{capitalized(why)}</p>{/if}
        <Outcome {job} />
        {#if job.changed}<Note>An agent has {job.changed} this to-do since the run began</Note>{/if}
        {#each job.returns as { by, summary }, at (at)}
          <Note icon="history">
            {RETURNED_BY[by]}{SUMMARY_IS_OUTPUT.includes(by) ? '' : `: ${oneLine(summary, 200)}`}
          </Note>
        {/each}
        {#if job.kept}<p class="muted">Its work is kept in {job.kept}</p>{/if}
        {#if job.attempts.length > 0}
          <p class="links inline wrap small">
            {#if stage !== 'skipped' || landed}
              {const title = $derived(landed?.files.join('\n'))}
              <CommandLink label={diffLabel(job)} {title} command="showDiff" {ref} />
              {#if store.writable}<CommandLink label="Try" command="tryTodo" {ref} />{/if}
            {/if}
            {#if check}<CommandLink label="Check {check}" command="showCheckLog" {ref} />{/if}
            <CommandLink label="Transcript" command="showTranscript" {ref} />
            {#if job.seat && (stage === 'working' || stage === 'parked')}
              <CommandLink label="Show Agent" command="showSeat" seat={job.seat} />
            {/if}
            {#if landed?.commit}<span class="muted">{landed.commit.slice(0, 7)}</span>{/if}
          </p>
        {/if}
      </div>
      <p
        class="spent muted small"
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
  .links {
    gap: 0 14px;
  }
  .spent {
    text-align: end;
  }
</style>
