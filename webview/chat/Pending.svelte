<!-- @component The open approval or question, and the queued messages. -->
<script lang="ts">
  import type { ChatControls } from '../../src/engine/agents/chat/chat-view';
  import Button from '../ui/Button.svelte';
  import Approval from './Approval.svelte';
  import { act, store } from './store.svelte';

  let { controls }: { controls: ChatControls } = $props();
  const { approvals, question, queued } = $derived(controls);
</script>

{#each approvals.slice(0, 1) as approval (approval.id)}
  <Approval {approval} more={approvals.length - 1} />
{/each}
{#if question && !store.isBusy}
  <div class="inline wrap">
    {#each question.options as text, at (at)}
      <Button label={text} onclick={() => act({ do: 'answer', turn: question.turn, text })} />
    {/each}
  </div>
{/if}
{#each queued as text, at (at)}<p class="muted clipped">Queued: {text}</p>{/each}
{#if queued.length > 0 && store.isBusy}
  <div class="inline wrap">
    <Button label="Interrupt and Send Now" onclick={() => act({ do: 'send-now' })} />
  </div>
{/if}
