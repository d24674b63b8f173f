<script lang="ts">
  import { type Command, store } from './store.svelte';

  type Props = Omit<Command, 'ask'> & { label: string; title?: string };

  let { label, title, command, ...on }: Props = $props();
</script>

<button class="link" {title} onclick={() => store.command(command, { ...on })}>{label}</button>
