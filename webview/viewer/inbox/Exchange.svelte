<!-- @component A message, with its answers and reactions. -->
<script lang="ts">
  import type { Detail } from '../../../src/engine/overview/page-data';
  import Button from '../../ui/Button.svelte';
  import Reactions from '../resource/Reactions.svelte';
  import Remark from '../resource/Remark.svelte';
  import { store } from '../store.svelte';

  let { detail }: { detail: Detail } = $props();

  const { ref } = $derived(detail.resource);
  const unsent = $derived(['queued', 'held'].includes(detail.state.name));
  const answers = $derived(detail.comments.flatMap((comment) => [comment, ...comment.replies]));
</script>

<div class="exchange stack">
  <Remark comment={detail}>
    {#if store.writable}
      <Button
        icon={unsent ? 'trash' : 'reactions'}
        label={unsent ? 'Take Back' : 'React'}
        onclick={() => store.ask({ ask: 'perform', ref, action: unsent ? 'delete' : 'react' })}
      />
    {/if}
  </Remark>
  {#each answers as comment (comment.resource.ref)}
    <div class="answer"><Remark {comment} /></div>
  {/each}
  <Reactions reactions={detail.reactions} />
</div>

<style>
  .exchange {
    gap: 6px;
  }
  .answer {
    padding: 2px 9px 7px;
    border: 1px solid var(--vscode-contrastBorder, transparent);
    border-radius: 6px;
    background: var(--raised);
  }
</style>
