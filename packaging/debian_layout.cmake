# CPack runs this on the staged tree. Debian's zsh looks in site-functions only under /usr/local.
if(CPACK_GENERATOR STREQUAL "DEB")
  set(zsh "${CPACK_TEMPORARY_DIRECTORY}/usr/share/zsh")
  file(RENAME "${zsh}/site-functions" "${zsh}/vendor-completions")
endif()
