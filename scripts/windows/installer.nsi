# The installer, for one user. scripts/windows/package defines VERSION, ICON, TREE, REMOVALS and OUTPUT.
Target amd64-unicode
Name pagefit
OutFile "${OUTPUT}"
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor /SOLID lzma

!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\pagefit"
!define CLASSES "Software\Classes"
!define TYPE "pagefit.analysis"
InstallDir "$LOCALAPPDATA\Programs\pagefit"
InstallDirRegKey HKCU "${LISTING}" InstallLocation

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\bin\pagefit.exe"
!define MUI_DIRECTORYPAGE_TEXT_TOP "pagefit ${VERSION} will be installed for you alone, which needs no administrator.$\n\
    An earlier version is replaced. Your files and preferences stay."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

# A file that is running cannot be replaced or removed, so nothing is touched until it has ended.
!macro WaitUntilClosed FILE
    ${DoWhile} ${FileExists} "${FILE}"
        ClearErrors
        FileOpen $1 "${FILE}" a
        ${IfNot} ${Errors}
            FileClose $1
            ${Break}
        ${EndIf}
        ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
                "${FILE} is in use. Close the program that uses it, and retry." /SD IDCANCEL IDRETRY`
            Abort "Nothing was changed."
        ${EndIf}
    ${Loop}
!macroend

!macro WaitUntilUnused FOLDER
    !insertmacro WaitUntilClosed "${FOLDER}\bin\pagefit.exe"
    !insertmacro WaitUntilClosed "${FOLDER}\bin\pagefit-cli.exe"
    !insertmacro WaitUntilClosed "${FOLDER}\bin\pagefit.dll"
!macroend

Function .onInit
    # Earlier versions ignore the request for UTF-8.
    ${IfNot} ${AtLeastBuild} 18362
        MessageBox MB_ICONSTOP "pagefit needs Windows 10 version 1903 or later." /SD IDOK
        Abort
    ${EndIf}
FunctionEnd

Section
    # Only the earlier version knows which files are its own.
    ReadRegStr $0 HKCU "${LISTING}" InstallLocation
    ${If} $0 != ""
    ${AndIf} ${FileExists} "$0\uninstall-pagefit.exe"
        !insertmacro WaitUntilUnused $0
        ExecWait '"$0\uninstall-pagefit.exe" /S _?=$0'
        Delete "$0\uninstall-pagefit.exe"
        RMDir $0
    ${EndIf}

    SetOutPath $INSTDIR
    File /r "${TREE}/*"
    WriteUninstaller "$INSTDIR\uninstall-pagefit.exe"

    # The shortcuts start in this folder.
    SetOutPath $DOCUMENTS
    CreateShortcut "$SMPROGRAMS\pagefit.lnk" "$INSTDIR\bin\pagefit.exe"
    CreateShortcut "$SMPROGRAMS\pagefit command line.lnk" "$SYSDIR\cmd.exe" \
        '/k set "PATH=$INSTDIR\bin;%PATH%" && pagefit-cli --help'

    WriteRegStr HKCU "${CLASSES}\.pagefit" "" "${TYPE}"
    WriteRegStr HKCU "${CLASSES}\${TYPE}" "" "pagefit analysis"
    WriteRegStr HKCU "${CLASSES}\${TYPE}\DefaultIcon" "" "$INSTDIR\bin\pagefit.exe,0"
    WriteRegStr HKCU "${CLASSES}\${TYPE}\shell\open\command" "" '"$INSTDIR\bin\pagefit.exe" "%1"'
    ${RefreshShellIcons}

    WriteRegStr HKCU "${LISTING}" DisplayName pagefit
    WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${LISTING}" DisplayIcon "$INSTDIR\bin\pagefit.exe"
    WriteRegStr HKCU "${LISTING}" InstallLocation $INSTDIR
    WriteRegStr HKCU "${LISTING}" UninstallString '"$INSTDIR\uninstall-pagefit.exe"'
    WriteRegStr HKCU "${LISTING}" QuietUninstallString '"$INSTDIR\uninstall-pagefit.exe" /S'
    WriteRegDWORD HKCU "${LISTING}" NoModify 1
    WriteRegDWORD HKCU "${LISTING}" NoRepair 1
SectionEnd

Section Uninstall
    !insertmacro WaitUntilUnused $INSTDIR
    # Each file by its name, and each folder only if that leaves it empty.
    !include "${REMOVALS}"
    Delete "$INSTDIR\uninstall-pagefit.exe"
    RMDir $INSTDIR
    Delete "$SMPROGRAMS\pagefit.lnk"
    Delete "$SMPROGRAMS\pagefit command line.lnk"

    ReadRegStr $0 HKCU "${CLASSES}\.pagefit" ""
    ${If} $0 == "${TYPE}"
        DeleteRegValue HKCU "${CLASSES}\.pagefit" ""
        DeleteRegKey /ifempty HKCU "${CLASSES}\.pagefit"
    ${EndIf}
    DeleteRegKey HKCU "${CLASSES}\${TYPE}"
    DeleteRegKey HKCU "${LISTING}"
    ${RefreshShellIcons}
SectionEnd
