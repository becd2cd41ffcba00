; The least installer that calls hooks.nsh in the order that Tauri's does, for `scripts/package-check`.
; It is 64-bit so that Wine runs it without 32-bit libraries.

Target amd64-unicode
RequestExecutionLevel user
OutFile "${FOLDER}/trial.exe"
InstallDir "$LOCALAPPDATA\AgentNotify"

!include MUI2.nsh
!include "${HOOKS}"
!define PRODUCTNAME "AgentNotify"
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

Section Install
  SetOutPath $INSTDIR
  !insertmacro NSIS_HOOK_PREINSTALL
  File "${FOLDER}/agentnotify.exe"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  !insertmacro NSIS_HOOK_POSTINSTALL
SectionEnd

Section Uninstall
  !insertmacro NSIS_HOOK_PREUNINSTALL
  Delete "$INSTDIR\agentnotify.exe"
  !insertmacro NSIS_HOOK_POSTUNINSTALL
SectionEnd
