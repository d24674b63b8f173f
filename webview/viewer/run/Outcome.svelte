<!-- @component What a job says that it did, and what there is to hold against that. -->
<script lang="ts">
  import type { JobView } from '../../../src/engine/runs/view';
  import Icon from '../../ui/Icon.svelte';

  let { job }: { job: JobView } = $props();
</script>

{#if job.outcome}<p class="words">{job.outcome}</p>{/if}
{#each job.warnings as { text }, at (at)}<p class="caution">
    <Icon name="warning" />
    {text}
  </p>{/each}
{#each job.unticked as text, at (at)}<p class="caution">
    <Icon name="warning" /> Not ticked: {text}
  </p>{/each}
{#if job.review?.words}<p class="words muted">
    <Icon name="feedback" /> The reviewer: {job.review.words}
  </p>{/if}
{#each job.review?.notes ?? [] as note, at (at)}<p class="words">
    <Icon name="note" /> The reviewer notes: {note}
  </p>{/each}

<style>
  .words {
    display: -webkit-box;
    overflow: hidden;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 5;
    line-clamp: 5;
  }
</style>
