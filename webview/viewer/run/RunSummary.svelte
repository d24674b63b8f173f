<!-- @component How a run stands, and what can be done with it next. -->
<script lang="ts">
  import type { RunCard } from '../../../src/engine/overview/page-data';
  import {
    costText,
    inEditorWords,
    notesOf,
    RUN_OFFERS,
  } from '../../../src/engine/overview/labels';
  import { priceAdvice } from '../../../src/engine/spending/wording';
  import { branchFacts, branchProblems } from '../../../src/engine/branches/wording';
  import { counted, dollars } from '../../../src/engine/system/text';
  import Button from '../../ui/Button.svelte';
  import { store } from '../store.svelte';
  import { STAGES } from '../../../src/engine/overview/stages';
  import Note from '../../ui/Note.svelte';
  import { jobsAtWork, runTime } from '../words';

  let { run }: { run: RunCard } = $props();

  const { id, jobs, done, total, branch, ended, branchStatus, offers, budget } = $derived(run);
  const standing = $derived(branchStatus?.standing);
  const cost = $derived(costText(run));
  const working = $derived(jobsAtWork(run));
  const facts = $derived([
    working > 0 && `${working} at work`,
    runTime(run),
    cost &&
      (run.cost === null
        ? cost
        : `about ${cost}${budget ? ` of ${dollars(budget)}` : ''} at list prices`),
  ]);
  const warned = $derived(
    jobs.filter((job) => job.stage === 'landed' && job.warnings.length > 0).length,
  );
</script>

<p class="bar" aria-hidden="true">
  {#each jobs.slice(0, 60) as { todo, stage } (todo)}<span class={STAGES[stage].lane}></span>{/each}
</p>
<p>
  <b>{done} of {total} landed</b>
  {#if standing === 'merged'}and merged
  {:else if branch && (done > 0 || ended === null)}
    on <span class="branch">{branch}</span>{standing === 'deleted' ? ', since deleted' : ''}
  {:else if done > 0 || ended === null}in your files{/if}
</p>
<p class="muted">{facts.filter(Boolean).join(' · ')}</p>
{#if branchStatus?.standing === 'unmerged'}
  <p class="muted">{branchFacts(branchStatus).join(' · ')}</p>
  {#each branchProblems(branchStatus) as problem, at (at)}<Note>{problem}</Note>{/each}
{/if}
{#if run.why && ended === null}<Note>{inEditorWords(run.why)}</Note>{/if}
{#if run.inPreflight && run.check !== null}
  <Note icon="beaker">Preflight: running {run.check} without any of the work</Note>
{/if}
{#if warned > 0}<Note>{counted(warned, 'to-do')} landed with warnings</Note>{/if}
{#if priceAdvice(run)}<p class="muted">{priceAdvice(run)}</p>{/if}
{#if ended === null}
  {#each notesOf(run) as note (note)}<Note icon="info">{note}</Note>{/each}
{/if}
{#if store.writable && (ended === null || offers.length > 0)}
  <p class="buttons inline wrap">
    {#each offers as offer (offer)}
      {const { label, command } = $derived(RUN_OFFERS[offer])}
      <Button
        primary={offer === offers[0] && ended !== null && standing !== 'merged'}
        {label}
        onclick={() => store.command(command, { run: id })}
      />
    {/each}
    {#if ended === null}
      <Button label="Change…" onclick={() => store.command('changeRun', { run: id })} />
      <Button label="Stop the Run" onclick={() => store.command('stopRun', { run: id })} />
    {/if}
  </p>
{/if}

<style>
  .bar {
    display: flex;
    gap: 2px;
    margin-block: 2px;
  }
  .bar span {
    flex: 1;
    height: 5px;
    border-radius: 2px;
    background: var(--tone);
  }
  .bar :is(.ready, .held) {
    background: var(--line);
  }
  .branch {
    font: 12px var(--vscode-editor-font-family);
    overflow-wrap: anywhere;
  }
  .buttons {
    margin-top: 3px;
  }
</style>
