; What AgentNotify adds to Tauri's installer. The macros named NSIS_HOOK_* are called from there.

!include LogicLib.nsh
!include WinMessages.nsh
!include "${__FILEDIR__}\user-path.nsh"

!define TOAST_IDENTITY "Software\Classes\AppUserModelId\${BUNDLEID}"
!define DATA_FOLDER "$LOCALAPPDATA\AgentNotify"

; Tauri's default folder is our data folder, which must be neither on PATH nor the programs' home.
!define MUI_CUSTOMFUNCTION_GUIINIT AvoidDataFolder
Function AvoidDataFolder
  ${If} $INSTDIR == "${DATA_FOLDER}"
    StrCpy $INSTDIR "$LOCALAPPDATA\Programs\AgentNotify"
  ${EndIf}
FunctionEnd

; Hooks, MCP servers and the service may be running. Their files can be moved but not overwritten,
; so each gets a copy in its place, which also serves if the installer is then cancelled.
!macro FreeProgram name
  ${If} ${FileExists} "$INSTDIR\${name}"
    CreateDirectory "$INSTDIR\replaced"
    GetTempFileName $0 "$INSTDIR\replaced"
    Delete $0
    Rename "$INSTDIR\${name}" $0
    System::Call 'kernel32::CopyFileW(w r0, w "$INSTDIR\${name}", i 1)'
  ${EndIf}
!macroend

!macro FreePrograms
  Push $0
  !insertmacro FreeProgram agentnotify.exe
  !insertmacro FreeProgram agentnotifyd.exe
  ; What still runs stays until the next time.
  RMDir /r "$INSTDIR\replaced"
  Pop $0
!macroend

!macro NSIS_HOOK_PREINSTALL
  ; A silent installation has no window to have done this.
  Call AvoidDataFolder
  SetOutPath $INSTDIR
  RMDir "${DATA_FOLDER}"
  !insertmacro FreePrograms
!macroend

!macro NSIS_HOOK_POSTINSTALL
  ; The tray app adds the icon when it starts.
  WriteRegStr HKCU "${TOAST_IDENTITY}" DisplayName "${PRODUCTNAME}"
  !insertmacro EditUserPath Add
!macroend

!macro NSIS_HOOK_PREUNINSTALL
  !insertmacro FreePrograms
!macroend

!macro NSIS_HOOK_POSTUNINSTALL
  DeleteRegKey HKCU "${TOAST_IDENTITY}"
  !insertmacro EditUserPath Remove
  ; For "Delete the application data", Tauri deletes only folders named after the bundle's id.
  ${If} $DeleteAppDataCheckboxState = 1
  ${AndIf} $UpdateMode <> 1
    RMDir /r "${DATA_FOLDER}"
  ${EndIf}
!macroend
