<!-- @component One request and its response. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { WAKE_PREFIX } from '../../src/engine/agents/agent';
  import type { TurnView } from '../../src/engine/agents/chat/chat-view';
  import { counted } from '../../src/engine/system/text';
  import Code from './Code.svelte';
  import Edits from './Edits.svelte';
  import Fold from './Fold.svelte';
  import Note from './Note.svelte';
  import Part from './Part.svelte';
  import Prose from './Prose.svelte';
  import UserMessage from './UserMessage.svelte';
  import { store } from './store.svelte';

  interface Props {
    turn: TurnView;
    nested: boolean;
    /** Draws the sub-loops of one tool call, or of the running one. */
    subLoops: Snippet<[index?: number]>;
  }

  let { turn, nested, subLoops }: Props = $props();
</script>

<article class="stack">
  {#if turn.request.startsWith(WAKE_PREFIX)}
    <Fold icon="mail" label={turn.request.slice(WAKE_PREFIX.length)}>
      <Code text={turn.prompt} />
    </Fold>
  {:else if !nested || turn.kind === 'model'}
    <UserMessage
      text={turn.request}
      note={turn.imageCount > 0 ? counted(turn.imageCount, 'image') : undefined}
    />
  {/if}
  {#each turn.warnings as text (text)}<Note icon="warning" {text} />{/each}
  {#each store.partsOf(turn.id) as [index, part] (index)}
    <Part {part} isRunning={turn.status === 'running'} />
    {#if part.is === 'tool'}{@render subLoops(index)}{/if}
  {/each}
  {@render subLoops()}
  {#if turn.status === 'running'}
    {#if store.controls?.guest}
      {#if store.controls.state === 'working'}<Note icon="loading" text="Working…" />{/if}
    {:else if !turn.activity}
      <Note icon="info" text="This turn is running in another window or terminal." />
    {:else if turn.activity === 'thinking' || turn.activity === 'writing'}
      <Note icon="loading" text={turn.activity === 'writing' ? 'Writing code…' : 'Working…'} />
    {/if}
  {:else if turn.status === 'cancelled'}
    <Note icon="circle-slash" text="Stopped." />
  {:else if turn.status === 'interrupted'}
    <Note icon="circle-slash" text="Cut off, as Vis was closed or crashed." />
  {:else if turn.status === 'error' && turn.kind === 'command'}
    <Note icon="error" text={turn.answer.replaceAll('`', '')} />
  {:else if turn.status === 'error'}
    <Note icon="error" text={turn.answer} />
  {:else if turn.status === 'needs_input' || turn.kind === 'command'}
    <Prose text={turn.answer} />
  {/if}
  {#if turn.files.length > 0 && !nested}<Edits {turn} />{/if}
</article>

<style>
  article {
    gap: 6px;
  }
</style>
