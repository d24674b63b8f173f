<!-- @component What a job says that it did, and what there is to hold against that. -->
<script lang="ts">
  import type { JobView } from '../../../src/engine/runs/run-view';
  import Icon from '../../ui/Icon.svelte';

  let { job }: { job: JobView } = $props();
</script>

{#if job.outcome}<p class="words">{job.outcome}</p>{/if}
{#each job.unticked as text, at (at)}<p class="caution">
    <Icon name="warning" /> Not ticked: {text}
  </p>{/each}
{#if job.reviewersWords}<p class="words muted">
    <Icon name="feedback" /> The reviewer: {job.reviewersWords}
  </p>{/if}

<style>
  .words {
    display: -webkit-box;
    overflow: hidden;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 5;
    line-clamp: 5;
  }
</style>
