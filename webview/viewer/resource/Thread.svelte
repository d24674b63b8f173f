<script lang="ts">
  import type { CommentRow } from '../../../src/engine/overview/page-data';
  import { textField } from '../../../src/engine/record/resource';
  import Button from '../../ui/Button.svelte';
  import { recall } from '../../ui/editor';
  import { store } from '../store.svelte';
  import CommentBox from './CommentBox.svelte';
  import CommentCard from './CommentCard.svelte';
  import PendingComments from './PendingComments.svelte';
  import Remark from './Remark.svelte';

  let { comment }: { comment: CommentRow } = $props();

  const { type, ref, completed } = $derived(comment.resource);
  const quote = $derived(textField(comment.resource, 'quote'));
  let replying = $derived(recall(`unsent ${ref}`, '') !== '');
  let box = $state<CommentBox>();
  let replyButton = $state<Button>();
  $effect(() => box?.focus());

  function replied(): void {
    replying = false;
    replyButton?.focus();
  }
</script>

<CommentCard kind="thread" {quote} isOutdated={comment.isOutdated}>
  <Remark {comment}>
    {#if store.writable}
      <Button
        bind:this={replyButton}
        icon="reply"
        label="Reply"
        onclick={() => (replying = true)}
      />
      <Button
        icon={completed ? 'issue-reopened' : 'check'}
        label={completed ? 'Reopen' : 'Resolve'}
        onclick={() =>
          store.ask({ ask: 'request', type, action: completed ? 'reopen' : 'complete', n: ref })}
      />
    {/if}
  </Remark>
  {#each comment.replies as reply (reply.resource.ref)}<Remark comment={reply} />{/each}
  <PendingComments on={ref} />
  {#if replying}
    <CommentBox
      bind:this={box}
      key={ref}
      label="Reply"
      verb="Send Reply"
      place={{ parent: ref }}
      sent={replied}
    />
  {/if}
</CommentCard>
