<script lang="ts">
  import type { Metrics } from '../../src/engine/built-in/metrics';
  import { spent, tokenCount, tokensUsed } from '../../src/engine/built-in/wording';
  import { inEditorWords, seatName } from '../../src/engine/overview/labels';
  import type { TrackRecord } from '../../src/engine/runs/view';
  import { counted, dollars } from '../../src/engine/system/text';
  import Blank from '../ui/Blank.svelte';
  import Button from '../ui/Button.svelte';
  import { post, recall, remember } from '../ui/editor';
  import Agents from './Agents.svelte';
  import Bars from './Bars.svelte';
  import Days from './Days.svelte';
  import Health from './Health.svelte';

  let metrics = $state.raw<Metrics>();
  let projects = $state.raw<{ root: string; name: string; records: TrackRecord[] }[]>([]);
  let days = $state(recall('days', 30));

  $effect(() => {
    remember('days', days);
    post({ days });
  });

  function groups(all: Metrics): [string, Metrics['bySeat']][] {
    type Row = Metrics['bySeat'][number];
    const named = (row: Row): Row => ({ ...row, title: inEditorWords(row.title) });
    return [
      ['By plan', all.byPlan.map(named)],
      ['By to-do', all.byTodo.map(named)],
      ['By seat', all.bySeat.map((row) => ({ ...row, title: seatName(row.title) }))],
      ['By session of the built-in agent', all.bySession],
    ];
  }

  function totals({ total, turns }: Metrics): [string, string][] {
    return [
      ['Cost, estimated at list prices', spent(total)],
      ['Tokens', tokensUsed(total.input + total.output, total)],
      ['Input from cache', `${Math.round((100 * total.cacheRead) / (total.input || 1))}%`],
      ['Built-in turns', `${Object.values(turns).reduce((sum, count) => sum + count, 0)}`],
      ['Failed or cut off', `${(turns.error ?? 0) + (turns.interrupted ?? 0)}`],
    ];
  }
</script>

<svelte:window onmessage={({ data }) => ({ metrics, projects } = data)} />

<main>
  <header class="inline">
    <h1 class="grow">Usage</h1>
    {#each [7, 30, 90] as span (span)}
      <Button label={counted(span, 'day')} primary={span === days} onclick={() => (days = span)} />
    {/each}
  </header>
  {#if !metrics}
    <Blank text="Counting…" />
  {:else}
    <dl>
      {#each totals(metrics) as [name, value] (name)}
        <div>
          <dt class="caption">{name}</dt>
          <dd>{value}</dd>
        </div>
      {/each}
    </dl>
    {#if metrics.total.requests === 0}
      <Blank icon="graph" text="No agent has asked a model in this time." />
    {:else}
      <div class="plots">
        <Days title="Cost by day" {metrics} measure={({ cost }) => cost ?? 0} format={dollars} />
        <Days
          title="Tokens by day"
          {metrics}
          measure={({ input, output }) => input + output}
          format={tokenCount}
        />
        <Bars
          title="By model"
          rows={metrics.byModel.map((row) => ({ ...row, title: row.model }))}
        />
        {#each groups(metrics) as [title, rows] (title)}
          {#if rows.length > 0}<Bars {title} {rows} />{/if}
        {/each}
      </div>
    {/if}
    {#each projects as { root, name, records } (root)}
      {#if records.length > 0}<Agents project={name} {records} />{/if}
    {/each}
    {#each metrics.processes as process (process.pid)}<Health {process} />{/each}
  {/if}
</main>

<style>
  main {
    display: grid;
    gap: 24px;
    align-content: start;
    height: 100%;
    padding: 20px max(24px, 50% - 520px);
    overflow-y: auto;
  }
  h1 {
    font-size: 20px;
  }
  dl {
    display: flex;
    flex-wrap: wrap;
    gap: 12px 40px;
  }
  dd {
    font-size: 22px;
  }
  .plots {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(100%, 360px), 1fr));
    gap: 28px 36px;
    align-items: start;
  }
</style>
