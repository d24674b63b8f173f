<script lang="ts">
  import { locate } from '../../../src/engine/overview/anchor';
  import type { Said } from '../../../src/engine/overview/page-data';
  import { textField } from '../../../src/engine/record/resource';
  import Button from '../../ui/Button.svelte';
  import Composer from '../../ui/Composer.svelte';
  import { recall } from '../../ui/editor';
  import { store } from '../store.svelte';
  import Saying from './Saying.svelte';

  /** `text` is what its quote should be found in. */
  let { said, text }: { said: Said; text: string } = $props();

  const { type, ref, completed } = $derived(said.resource);
  const quote = $derived(textField(said.resource, 'quote'));
  let replying = $derived(recall(`unsent ${ref}`, '') !== '');
  let composer = $state<Composer>();
  $effect(() => composer?.focus());

  async function request(action: string, words?: string): Promise<boolean> {
    const done = await store.ask({ ask: 'request', type, action, n: ref, text: words });
    if (done) replying = false;
    return done;
  }
</script>

<div class="thread">
  {#if quote}
    <blockquote class="muted">
      {#if !locate(text, quote, 1)}<b>Outdated: </b>{/if}{quote}
    </blockquote>
  {/if}
  <Saying row={said} words={said.words}>
    {#if store.writable}
      <Button icon="reply" label="Reply" onclick={() => (replying = true)} />
      <Button
        icon={completed ? 'issue-reopened' : 'check'}
        label={completed ? 'Reopen' : 'Resolve'}
        onclick={() => request(completed ? 'reopen' : 'complete')}
      />
    {/if}
  </Saying>
  {#each said.replies as reply (reply.resource.ref)}<Saying
      row={reply}
      words={reply.words}
    />{/each}
  {#if replying}
    <Composer
      bind:this={composer}
      key={ref}
      label="Reply"
      verb="Send Reply"
      send={(words) => request('comment', words)}
    />
  {/if}
</div>

<style>
  .thread {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 8px;
    padding: 8px 12px 10px;
    border: 1px solid var(--line);
    border-radius: 6px;
  }
  blockquote {
    max-height: 7.5em;
    margin: 4px 0 0;
    padding-left: 9px;
    overflow: hidden;
    border-left: 3px solid var(--line);
    background: none;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
</style>
