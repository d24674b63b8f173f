<!-- @component One thing that someone said: a message or a comment. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { CommentRow } from '../../../src/engine/overview/page-data';
  import { textField } from '../../../src/engine/record/resource';
  import { ago } from '../../ui/clock.svelte';
  import Button from '../../ui/Button.svelte';
  import Icon from '../../ui/Icon.svelte';
  import Prose, { rendered } from '../Prose.svelte';
  import State from '../State.svelte';
  import { store } from '../store.svelte';

  /** `children` are its buttons. */
  let {
    comment,
    children,
  }: { comment: Omit<CommentRow, 'replies' | 'isOutdated'>; children?: Snippet } = $props();

  const { resource, state, words, by } = $derived(comment);
  const author = $derived(textField(resource, 'author') ?? 'user');
  const { html } = $derived(rendered(words, resource.path));
</script>

<div class="remark stack">
  <p class="by inline small">
    <Icon name={author === 'user' ? 'account' : 'hubot'} />
    <b>{by}</b>
    <span class="muted clipped grow">{ago(resource.created)}</span>
    <span class="tools">
      {#if store.writable && by === 'You' && resource.type === 'comment'}
        <Button
          icon="edit"
          label="Edit Comment"
          onclick={() => store.command('edit', { ref: resource.ref })}
        />
      {/if}
      {@render children?.()}
    </span>
    <State {state} />
  </p>
  <Prose {html} />
  {#if state.why}<p class="muted small why">{state.why}</p>{/if}
</div>

<style>
  .remark {
    gap: 2px;
  }
  .by {
    min-height: 22px;
  }
  .tools {
    display: flex;
    opacity: 0;
  }
  .remark:is(:hover, :focus-within) .tools {
    opacity: 1;
  }
  .why {
    font-style: italic;
  }
</style>
