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
  import { counted, dollars, timeSpan } from '../../../src/engine/system/text';
  import Button from '../../ui/Button.svelte';
  import { clock } from '../../ui/clock.svelte';
  import Icon from '../../ui/Icon.svelte';
  import { store } from '../store.svelte';
  import { STAGES } from '../../../src/engine/overview/stages';

  let { run }: { run: RunCard } = $props();

  const { id, jobs, done, total, branch, ended, branchStatus, offers, budget } = $derived(run);
  const standing = $derived(branchStatus?.standing);
  const cost = $derived(costText(run));
  const working = $derived(
    jobs.filter(({ stage }) => stage === 'working' || stage === 'checking').length,
  );
  const facts = $derived([
    working > 0 && `${working} at work`,
    timeSpan((ended ?? clock.now) - run.started + run.earlierMs),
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
  {#each branchProblems(branchStatus) as problem, at (at)}
    <p class="caution"><Icon name="warning" /> {problem}</p>
  {/each}
{/if}
{#if run.why && ended === null}<p class="caution">
    <Icon name="debug-pause" />
    {inEditorWords(run.why)}
  </p>{/if}
{#if run.inPreflight && run.check !== null}
  <p class="muted"><Icon name="beaker" /> Preflight: running {run.check} without any of the work</p>
{/if}
{#if warned > 0}
  <p class="caution"><Icon name="warning" /> {counted(warned, 'to-do')} landed with warnings</p>
{/if}
{#if priceAdvice(run)}<p class="muted">{priceAdvice(run)}</p>{/if}
{#if ended === null}{#each notesOf(run) as note (note)}<p class="muted">
      <Icon name="info" />
      {note}
    </p>{/each}{/if}
{#if store.writable && (ended === null || offers.length > 0)}
  <p class="buttons">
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
  b {
    font-weight: 600;
  }
  .branch {
    font: 12px var(--vscode-editor-font-family);
    overflow-wrap: anywhere;
  }
  .buttons {
    display: flex;
    flex-wrap: wrap;
    gap: 5px;
    margin-top: 3px;
  }
</style>
