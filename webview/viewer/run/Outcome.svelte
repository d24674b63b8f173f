<!-- @component What a job says that it did, and what there is to hold against that. -->
<script lang="ts">
  import type { JobView } from '../../../src/engine/runs/view';
  import Icon from '../../ui/Icon.svelte';
  import Note from '../../ui/Note.svelte';
  import CommandLink from '../CommandLink.svelte';
  import Attempts from './Attempts.svelte';

  let { job }: { job: JobView } = $props();
</script>

{#if job.rivals.length > 0}<Attempts todo={job.todo} rivals={job.rivals} />{/if}
{#each job.warnings as { kind, text, paths }, at (at)}
  <Note>
    {text}
    {#if kind === 'flaky'}
      <CommandLink label="Show" command="showCheckLog" ref={job.todo} />
    {:else if paths.length > 0 && kind !== 'outside-write'}
      <CommandLink label="Show" command="showDiff" ref={job.todo} paths={[...paths]} />
    {/if}
  </Note>
{/each}
{#if job.outcome}<p class="clamped">{job.outcome}</p>{/if}
{#each job.unticked as text, at (at)}<Note>Not ticked: {text}</Note>{/each}
{#if job.review?.words}
  <p class="clamped muted"><Icon name="feedback" /> The reviewer: {job.review.words}</p>
{/if}
{#each job.review?.notes ?? [] as note, at (at)}
  <p class="clamped"><Icon name="note" /> The reviewer notes: {note}</p>
{/each}

<style>
  .clamped {
    --lines: 5;
  }
</style>
