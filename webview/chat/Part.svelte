<!-- @component One part of a turn. -->
<script lang="ts">
  import type { ChatPart } from '../../src/engine/agents/chat/chat-view';
  import { oneLine } from '../../src/engine/system/text';
  import Code from './Code.svelte';
  import Fold from './Fold.svelte';
  import Note from './Note.svelte';
  import Prose from './Prose.svelte';
  import UserMessage from './UserMessage.svelte';

  const TOOLS = {
    pending: { icon: 'question', aside: 'waiting' },
    in_progress: { icon: 'loading', aside: 'running' },
    completed: { icon: 'check', aside: '' },
    ended: { icon: 'terminal', aside: 'ran' },
    failed: { icon: 'error', aside: 'error' },
    denied: { icon: 'circle-slash', aside: 'denied' },
    cancelled: { icon: 'circle-slash', aside: 'stopped' },
  };
  const ENTRIES = {
    pending: 'circle-large-outline',
    in_progress: 'arrow-right',
    completed: 'pass',
  };

  let { part, isRunning }: { part: ChatPart; isRunning: boolean } = $props();
</script>

{#if part.is === 'tool'}
  {const isOpen = $derived(part.status === 'pending' || part.status === 'in_progress')}
  {const look = $derived(
    isOpen && !isRunning
      ? TOOLS.cancelled
      : { ...TOOLS[part.status], ...(part.summary && { aside: part.summary }) },
  )}
  <Fold {...look} label={oneLine(part.title, 200)} code>
    {#if part.input || part.diffs.length === 0}
      <Code text={part.input || part.title} language={part.language} />
    {/if}
    {#each part.diffs as { patch }, at (at)}<Code text={patch} language="diff" />{/each}
    {#if part.output}<Code text={part.output} />{/if}
  </Fold>
{:else if part.is === 'plan'}
  <Fold icon="checklist" label="Its plan" open>
    {#each part.entries as { text, status }, at (at)}<Note icon={ENTRIES[status]} {text} />{/each}
  </Fold>
{:else if part.is === 'thinking'}
  {#if part.text}<Fold icon="lightbulb" label="Thinking"><Prose text={part.text} /></Fold>{/if}
{:else if part.is === 'user'}
  <UserMessage text={part.text} />
{:else if part.is === 'note'}
  <Note icon="info" text={part.text} />
{:else}
  <Prose text={part.text} />
{/if}
