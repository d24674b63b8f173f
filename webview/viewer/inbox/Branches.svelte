<!-- @component Each branch until it is merged or discarded, and recent runs until the user dismisses them. -->
<script lang="ts">
  import type { RunCard } from '../../../src/engine/overview/page-data';
  import {
    costText,
    headlineOf,
    inEditorWords,
    RUN_OFFERS,
  } from '../../../src/engine/overview/labels';
  import { branchFacts, branchProblems } from '../../../src/engine/branches/wording';
  import { counted } from '../../../src/engine/system/text';
  import { store } from '../store.svelte';
  import BranchRow, { type BranchAction } from './BranchRow.svelte';
  import { jobsAtWork, runTime } from '../words';

  /** How many start unfolded. */
  let { unfolded }: { unfolded: number } = $props();

  const endOf = ({ ended }: RunCard): number => ended ?? Number.MAX_SAFE_INTEGER;
  const runs = $derived(
    [...store.runs.values()].sort((a, b) => endOf(b) - endOf(a) || b.started - a.started),
  );
  const toggled = $state<Record<string, boolean>>({});

  function summaryOf(run: RunCard): string {
    const { done, total, branchStatus, ended } = run;
    const working = jobsAtWork(run);
    const landed = `${done} of ${total} landed`;
    if (ended === null) return working > 0 ? `${landed} · ${working} at work` : landed;
    if (branchStatus?.standing === 'merged') return `${landed} and merged`;
    if (branchStatus?.standing === 'deleted') return `${landed} · branch deleted`;
    return [landed, ...(branchStatus ? branchFacts(branchStatus) : [])].join(' · ');
  }

  function warningsOf({ why, ended, jobs, branchStatus }: RunCard): string[] {
    const landed = jobs.filter(({ stage }) => stage === 'landed');
    const some = ({ length }: readonly unknown[], what: string): string[] =>
      length > 0 ? [`${counted(length, 'to-do')} ${what}`] : [];
    const warned = landed.filter(({ warnings }) => warnings.length > 0);
    const unticked = landed.filter((job) => job.unticked.length > 0);
    const changed = jobs.filter((job) => job.changed);
    return [
      ...(why && ended === null ? [inEditorWords(why)] : []),
      ...(branchStatus ? branchProblems(branchStatus) : []),
      ...some(warned, 'landed with warnings'),
      ...some(unticked, 'with criteria not ticked'),
      ...some(changed, 'added or rewritten by agents'),
    ];
  }

  function actionsOf({ id, ended, offers }: RunCard): BranchAction[] {
    if (!store.writable || ended === null) return [];
    return offers.map((offer) => {
      const { label, command } = RUN_OFFERS[offer];
      return { label, take: () => store.command(command, { run: id }) };
    });
  }
</script>

{#each runs as run, at (run.id)}
  {const isUnmerged = $derived(run.branchStatus?.standing === 'unmerged')}
  {const isUnfolded = $derived(toggled[run.id] ?? at < unfolded)}
  <BranchRow
    name={headlineOf(run)}
    note={run.title}
    summary={summaryOf(run)}
    lane={run.ended === null ? 'doing' : isUnmerged ? 'done' : 'ready'}
    warnings={warningsOf(run)}
    actions={actionsOf(run)}
    unfolded={isUnfolded}
    toggle={() => (toggled[run.id] = !isUnfolded)}
    show={() => store.command('showRun', { run: run.id })}
    dismiss={run.ended === null || isUnmerged
      ? undefined
      : () => store.ask({ ask: 'dismiss-run', run: run.id })}
  >
    <p class="muted clipped" title={run.branch}>{run.branch ?? 'In your files'}</p>
    <p class="muted" title="The cost is an estimate at list prices">
      {[runTime(run), costText(run)].filter(Boolean).join(' · ')}
    </p>
  </BranchRow>
{/each}
