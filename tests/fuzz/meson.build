# With clang and -Dfuzz=true these are libFuzzer programs. Otherwise each replays its seeds, among
# which is every input that once found a fault.
foreach target : ['bundle', 'docx', 'gguf', 'json', 'reply', 'template']
  program = executable(target, target + '.c', get_option('fuzz') ? [] : 'replay.c',
    link_args: get_option('fuzz') ? '-fsanitize=fuzzer' : [],
    dependencies: static_host, include_directories: all_headers)
  if not get_option('fuzz')
    test('replay_' + target, program, args: meson.current_source_dir() / 'seeds' / target, timeout: 300)
  endif
endforeach
