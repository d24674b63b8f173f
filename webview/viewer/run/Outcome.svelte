<!-- @component What a job says that it did, and what there is to hold against that. -->
<script lang="ts">
  import type { JobView } from '../../../src/engine/runs/view';
  import Icon from '../../ui/Icon.svelte';
  import { store } from '../store.svelte';
  import Attempts from './Attempts.svelte';

  let { job }: { job: JobView } = $props();
</script>

{#if job.rivals.length > 0}<Attempts todo={job.todo} rivals={job.rivals} />{/if}
{#each job.warnings as { kind, text, paths }, at (at)}
  <p class="caution">
    <Icon name="warning" />
    {text}
    {#if kind === 'flaky'}
      <button class="link" onclick={() => store.command('showCheckLog', { ref: job.todo })}>
        Show
      </button>
    {:else if paths.length > 0 && kind !== 'outside-write'}
      <button
        class="link"
        onclick={() => store.command('showDiff', { ref: job.todo, paths: [...paths] })}
      >
        Show
      </button>
    {/if}
  </p>
{/each}
{#if job.outcome}<p class="words">{job.outcome}</p>{/if}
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
  .link {
    margin-inline-start: 6px;
  }
  .words {
    display: -webkit-box;
    overflow: hidden;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 5;
    line-clamp: 5;
  }
</style>
