; The least installer that calls hooks.nsh in the order that Tauri's does, for `scripts/package-check`.
; It is 64-bit so that Wine runs it without 32-bit libraries.

Target amd64-unicode
RequestExecutionLevel user
OutFile "${FOLDER}/trial.exe"
InstallDir "$LOCALAPPDATA\AgentNotify"

!include FileFunc.nsh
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

Var DeleteAppDataCheckboxState
Var UpdateMode

!macro ReadFlag flag variable
  ClearErrors
  ${GetOptions} $CMDLINE ${flag} $0
  ${IfNotThen} ${Errors} ${|} StrCpy ${variable} 1 ${|}
!macroend

Section Uninstall
  !insertmacro ReadFlag /DELETEAPPDATA $DeleteAppDataCheckboxState
  !insertmacro ReadFlag /UPDATE $UpdateMode
  !insertmacro NSIS_HOOK_PREUNINSTALL
  Delete "$INSTDIR\agentnotify.exe"
  !insertmacro NSIS_HOOK_POSTUNINSTALL
SectionEnd
