<!-- @component A line of text after an icon. Without an `icon`, it is a warning. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import Icon from './Icon.svelte';

  let { icon, children }: { icon?: string; children: Snippet } = $props();
</script>

<p class={icon ? 'muted' : 'caution'}><Icon name={icon ?? 'warning'} /> {@render children()}</p>
