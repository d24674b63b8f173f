<script lang="ts">
  import type { RunCard } from '../../../src/engine/overview/page-data';
  import RunSummary from './RunSummary.svelte';
  import RunTable from './RunTable.svelte';
  import Timeline from './Timeline.svelte';

  /** On a to-do's page, `todo` is that one. */
  let { run, todo }: { run: RunCard; todo?: string } = $props();
  const whole = $derived(todo === undefined || run.plan === null);
  const jobs = $derived(run.jobs.filter((job) => whole || job.todo === todo));
</script>

<section>
  {#if whole}<div class="summary"><RunSummary {run} /></div>{/if}
  <RunTable {jobs} alone={todo !== undefined && jobs.length === 1} />
  {#if jobs.length > 1}<Timeline {run} />{/if}
</section>

<style>
  section {
    font-size: 13px;
  }
  .summary {
    display: grid;
    gap: 3px;
    margin-bottom: 12px;
  }
</style>
